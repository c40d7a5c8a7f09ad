/** What a conversation's times, messages and notices read as. */

import { withoutRepeats } from "../../protocol/answers";
import { isNotice, RECALLED, type Content } from "../../protocol/content";
import type { Citation, Message } from "../../protocol/types";
import { textOf } from "../../text/content";
import type { DeskMessage } from "./types";
import { deskWords as say } from "./words";

const MINUTE_MS = 60_000;

export function waitLabel(ms: number): string {
  const minutes = Math.floor(ms / MINUTE_MS);
  const { minute, hour, day } = say.value.wait;
  if (minutes < 60) return minute(minutes < 1 ? "<1" : String(minutes));
  return minutes < 1440 ? hour(Math.floor(minutes / 60)) : day(Math.floor(minutes / 1440));
}

export function previewOf(message: DeskMessage | null): string {
  if (!message) return "";
  return isNotice(message.content) ? noticeOf(message) : textOf(message.content);
}

/** In the reader's language. The stored text is in the customer's, and speaks to them. */
export function noticeOf({ notice, staff, content }: DeskMessage): string {
  if (content.type === RECALLED) return say.value.recalled;
  const known: Record<string, ((staff: string) => string) | undefined> = say.value.notices;
  return known[notice]?.(staff) ?? (content.searchableContent || (content.content ?? ""));
}

/** The desk lists an answer's sources itself. */
export function withoutSourceLine(content: Content, citations: Citation[]): Content {
  return withoutRepeats({ content, citations } as Message).content;
}
