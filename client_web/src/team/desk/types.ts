/** The desk's API. Message ids are decimal strings. */

import type { Content } from "../../protocol/content";
import type { Citation, Thumb } from "../../protocol/types";

export const LISTS = ["queue", "mine", "followUps", "others", "bot", "closed"] as const;
export type ListName = (typeof LISTS)[number];
export type State = "bot" | "offered" | "queued" | "follow_up" | "with_person" | "closed";
export type Presence = "online" | "away" | "offline";

export interface Person {
  id: string;
  name: string;
}

export interface ChatName {
  bot: string;
  customer: string;
}

export interface BotAnswer {
  turn: string;
  path: string;
  citations: Citation[];
  sources: { id: string; score: number }[];
  thumb: Thumb | null;
}

export interface DeskMessage {
  id: string;
  sentAt: number;
  kind: "customer" | "bot" | "staff" | "note" | "notice";
  author: Person;
  content: Content;
  notice: string;
  /** Whom a notice is about. */
  staff: string;
  localId: string;
  answer: BotAnswer | null;
}

export interface HandOff {
  /** Lies among the ids of messages. */
  id: string;
  reason: "button" | "words" | "misses" | "thumbs" | "staff";
  queuedAt: number;
  staff: Person | null;
  contact: string;
  ending: "closed" | "cancelled" | "lapsed" | "ended" | null;
  rating: number | null;
  comment: string;
}

export interface DeskChat {
  bot: string;
  customer: Person & { isGuest: boolean };
  state: State;
  staff: Person | null;
  isClosed: boolean;
  activeAt: number;
  awaitingSince: number | null;
  unread: number;
  last: DeskMessage | null;
  handOff: HandOff | null;
}

export interface ChatDetail {
  chat: DeskChat;
  /** Newest first. */
  handOffs: HandOff[];
}

export type Counts = Partial<Record<ListName, number>>;

export interface ChatPage {
  chats: DeskChat[];
  next: string | null;
}

export interface Team {
  staff: (Person & { presence: Presence; chats: number })[];
  isOpen: boolean;
}

export interface DeskEvent {
  counts: Counts;
  /** Changes may have been missed. */
  reset?: boolean;
  chats?: DeskChat[];
  gone?: ChatName[];
  typing?: ChatName[];
  team?: Team;
}

export interface CannedReply {
  id: string;
  shortcut: string;
  text: string;
}

export interface OpeningSpan {
  /** 0 is Monday. */
  day: number;
  opens: string;
  closes: string;
}

export interface Rules {
  enabled: boolean;
  excludedBots: string[];
  timeZone: string;
  hours: OpeningSpan[] | null;
  afterMisses: number;
  afterThumbsDown: number;
  graceSeconds: number;
  waitMinutes: number;
  idleMinutes: number;
}
