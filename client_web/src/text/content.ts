/** What each content type reads as. */

import { TEXT, type Content } from "../protocol/types";
import type { en } from "./en";
import { words } from "./words";

const TIP = 90;

const LABELS: Record<number, keyof typeof en.content> = {
  0: "other",
  2: "voice",
  3: "image",
  4: "location",
  5: "file",
  6: "video",
  7: "sticker",
  8: "image",
  9: "other",
  80: "recalled",
  400: "call",
};

/** Other types, such as typing and call control, are signals between clients. */
export function isShown({ type }: Content): boolean {
  return type === TEXT || type === TIP || type in LABELS;
}

export function textOf({ type, searchableContent, content }: Content): string {
  if (type === TEXT) return searchableContent;
  if (type === TIP) return content ?? "";
  return words.value.content[LABELS[type] ?? "other"];
}
