/** The server's notices, in the reader's language. */

import { GROUP_CREATED, GROUP_DISSOLVED, GROUP_RENAMED, MEMBER_LEFT } from "../protocol/content";
import { MEMBERS_ADDED, MEMBERS_REMOVED, noticeDetails, OWNER_CHANGED } from "../protocol/content";
import { RECALLED, TIP, type Content } from "../protocol/content";
import type { Peers } from "../stores/peers";
import { en } from "./en";
import { locale, words } from "./words";
import { zh } from "./zh";

const MAX_NAMES = 5;
/** The server writes this tip in both languages, for clients that show it as it is. */
const NOW_FRIENDS = `${zh.notices.nowFriends} · ${en.notices.nowFriends}`;

interface Notice {
  from: string;
  content: Content;
  notice?: string;
}

export function noticeText(
  { from, content, notice = "" }: Notice,
  userId: string,
  peers: Peers,
): string {
  const { notices, handOff } = words.value;
  // The server's wording of these says what to type, where this client has buttons.
  const shorter = (handOff.notices as Partial<Record<string, string>>)[notice];
  if (shorter && content.type === TIP) return shorter;
  const operator = (content.type === RECALLED && content.content) || from;
  const who = operator === userId ? notices.youAsSubject : peers.user(operator).name;
  const { name, ids } = noticeDetails(content);
  switch (content.type) {
    case RECALLED:
      return operator === from ? notices.recalled(who) : notices.recalledOthers(who);
    case GROUP_CREATED:
      return notices.created(who, name);
    case MEMBERS_ADDED:
      return notices.added(who, listNames(ids, userId, peers));
    case MEMBERS_REMOVED:
      return notices.removed(who, listNames(ids, userId, peers));
    case MEMBER_LEFT:
      return notices.left(who);
    case GROUP_DISSOLVED:
      return notices.dissolved(who);
    case OWNER_CHANGED:
      return notices.ownerChanged(who);
    case GROUP_RENAMED:
      return notices.renamed(who, name);
    default:
      return content.content === NOW_FRIENDS ? notices.nowFriends : (content.content ?? "");
  }
}

/** Why a group takes no more messages from the user, going by the last one they got. */
export function endedText(last: Notice | undefined, userId: string): string {
  const { ended } = words.value.groups;
  if (last?.content.type === GROUP_DISSOLVED) return ended.dissolved;
  if (last?.content.type === MEMBER_LEFT && last.from === userId) return ended.left;
  return last?.content.type === MEMBERS_REMOVED ? ended.removed : ended.unknown;
}

/** The reader comes first, and a long list ends in a count. */
export function listNames(ids: string[], userId: string, peers: Peers): string {
  const { notices } = words.value;
  const others = ids.filter((id) => id !== userId);
  const names = others.slice(0, MAX_NAMES).map((id) => peers.user(id).name);
  if (others.length > MAX_NAMES) names.push(notices.others(others.length - MAX_NAMES));
  if (others.length < ids.length) names.unshift(notices.youAsObject);
  return new Intl.ListFormat(locale.value).format(names);
}
