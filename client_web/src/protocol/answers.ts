/** An answer's text also spells out its source and choices, for clients that show only text. */

import type { Citation, Message } from "./types";

export const SOURCE_LINE = /^(Sources?: |来源：)/;
/** The whole text of an answer that was stopped before it began. */
export const NOTHING_WRITTEN = ["Stopped.", "已停止。"];
const LIST_ITEM = /^\d+\. /;

/** The message without those last lines, which this client draws from its fields. */
export function withoutRepeats(message: Message): Message {
  const { content, citations = [], choices = [] } = message;
  if (!citations.length && !choices.length) return message;
  const lines = content.searchableContent.trimEnd().split("\n");
  if (namesSource(lines.at(-1) ?? "", citations)) lines.pop();
  const listed = choices.length ? lines.slice(-choices.length) : [];
  if (listed.every((line) => LIST_ITEM.test(line))) lines.length -= listed.length;
  const text = lines.join("\n").trimEnd();
  return text ? { ...message, content: { ...content, searchableContent: text } } : message;
}

/** A document may have a "Source:" line of its own, which is part of the answer. */
function namesSource(line: string, citations: Citation[]): boolean {
  const name = line.replace(SOURCE_LINE, "").replace(/\\(.)/g, "$1").trim();
  const labels = citations.map(({ id, title }) => (title || id).replace(/\s+/g, " ").trim());
  return SOURCE_LINE.test(line) && labels.some((label) => label.startsWith(name));
}
