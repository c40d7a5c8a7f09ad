/** Mentions are plain "@name" text, with the users' ids beside it. */

import { MENTION, textContent, type Content } from "../protocol/content";
import { MAX_NAME_LENGTH } from "../protocol/types";
import { publicNames, type Peer } from "../stores/peers";
import { en } from "./en";
import { zh } from "./zh";

export const EVERYONE = [en.mentions.all, zh.mentions.all];

const LATIN_PAIR = /^[\p{Script=Latin}0-9_]{2}$/u;

export interface Span {
  start: number;
  end: number;
  name: string;
}

/** Not the @ of an e-mail address. Chinese puts no space before a mention. */
function atSigns(text: string): number[] {
  // Before iOS 16.4, a lookbehind would keep the whole page from loading.
  const signs = Array.from(text.matchAll(/[@＠]/g), ({ index }) => index);
  return signs.filter((index) => !/[\w./]/.test(text.charAt(index - 1)));
}

/** Each "@name" in the text. The longest name wins, so "@Ann Lee" does not mention Ann. */
export function findMentions(text: string, names: string[]): Span[] {
  const known = new Set(names);
  const lengths = [...new Set(names.map(({ length }) => length))].sort((a, b) => b - a);
  const spans: Span[] = [];
  for (const start of atSigns(text)) {
    if (start < (spans.at(-1)?.end ?? 0)) continue;
    for (const length of lengths) {
      const end = start + 1 + length;
      const name = text.slice(start + 1, end);
      if (!known.has(name) || LATIN_PAIR.test(text.slice(end - 1, end + 1))) continue;
      spans.push({ start, end: start + 1 + name.length, name });
      break;
    }
  }
  return spans;
}

/** The mention being typed just before the caret, if any. */
export function mentionAt(text: string, caret: number): { start: number; query: string } | null {
  const from = Math.max(0, caret - MAX_NAME_LENGTH);
  const last = atSigns(text.slice(from, caret)).at(-1);
  if (last === undefined) return null;
  const start = from + last;
  const query = text.slice(start + 1, caret);
  return /^\s|\s$|\n/.test(query) ? null : { start, query };
}

/** Among `members` of one name, those `picked` are meant; if none was, all of them. */
export function withMentions(text: string, members: Peer[], picked: string[]): Content {
  const names = [...EVERYONE, ...members.flatMap(publicNames)];
  const found = new Set(findMentions(text, names).map(({ name }) => name));
  // In the text's order, since of several bots the first answers.
  const named = [...found].flatMap((name) =>
    members.filter((peer) => publicNames(peer).includes(name)),
  );
  const chosen = new Set(
    named.flatMap((peer) => (picked.includes(peer.id) ? peer.publicName : [])),
  );
  const mentionedTargets = [...new Set(named)]
    .filter(({ id, publicName }) => picked.includes(id) || !chosen.has(publicName))
    .map(({ id }) => id);
  const everyone = EVERYONE.some((word) => found.has(word) && !chosen.has(word));
  const some = mentionedTargets.length ? MENTION.some : MENTION.none;
  return { ...textContent(text), mentionedType: everyone ? MENTION.all : some, mentionedTargets };
}
