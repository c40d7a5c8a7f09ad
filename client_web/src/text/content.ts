/** What each content type reads as. */

import { CALL, FILE, fileNameOf, IMAGE, LOCATION, STICKER } from "../protocol/content";
import { TEXT, VIDEO, VOICE, type Content } from "../protocol/content";
import type { en } from "./en";
import { locale, words } from "./words";

const LABELS: Record<number, keyof typeof en.content> = {
  [VOICE]: "voice",
  [IMAGE]: "image",
  [LOCATION]: "location",
  [FILE]: "file",
  [VIDEO]: "video",
  [STICKER]: "sticker",
  [CALL]: "call",
};

export function labelOf({ type }: Content): string {
  return words.value.content[LABELS[type] ?? "other"];
}

/** One line for the chat list. Notices have `noticeText`. */
export function textOf(content: Content): string {
  if (content.type === TEXT) return content.searchableContent;
  const label = `[${labelOf(content)}]`;
  return content.type === FILE ? `${label} ${fileNameOf(content)}` : label;
}

export function sizeLabel(bytes: number): string {
  const units = ["B", "KB", "MB", "GB"];
  const power = Math.min(units.length - 1, Math.floor(Math.log2(Math.max(1, bytes)) / 10));
  const amount = (bytes / 1024 ** power).toLocaleString(locale.value, { maximumFractionDigits: 1 });
  return `${amount} ${units[power] ?? ""}`;
}

export function countLabel(count: number): string {
  return count > 99 ? "99+" : String(count);
}

/** Counts code points, as the server does, and so never cuts one in half. */
export function cutTo(text: string, length: number): string {
  return Array.from(text).slice(0, length).join("");
}
