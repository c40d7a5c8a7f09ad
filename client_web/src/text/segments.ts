/** A person's text, cut into plain runs, links and mentions. */

import { findMentions } from "./mentions";

export interface Segment {
  text: string;
  link?: string;
  mention?: string;
}

/** Ends at white space or Chinese punctuation, and leaves a sentence's last mark out. */
const LINK = /https?:\/\/[^\s<>"\u3000-\u303f\uff00-\uffef]*[\p{L}\p{N}/=_#&%+~)-]/giu;

export function segmentsOf(text: string, mentionedNames: string[]): Segment[] {
  const segments: Segment[] = [];
  let done = 0;
  for (const { 0: match, index } of text.matchAll(LINK)) {
    // A closing bracket belongs to the address only if the address opened it.
    const link = match.endsWith(")") && !match.includes("(") ? match.slice(0, -1) : match;
    segments.push(...cutAtMentions(text.slice(done, index), mentionedNames), { text: link, link });
    done = index + link.length;
  }
  return [...segments, ...cutAtMentions(text.slice(done), mentionedNames)];
}

function cutAtMentions(text: string, names: string[]): Segment[] {
  const segments: Segment[] = [];
  let done = 0;
  for (const { start, end, name } of findMentions(text, names)) {
    segments.push(
      { text: text.slice(done, start) },
      { text: text.slice(start, end), mention: name },
    );
    done = end;
  }
  return [...segments, { text: text.slice(done) }].filter((segment) => segment.text);
}
