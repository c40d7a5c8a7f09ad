/** The shapes on the wire. Uids and sequences are decimal strings, as they outgrow a number. */

import type { Content } from "./content";

export interface Login {
  userId: string;
  clientId: string;
  token: string;
}

export const SINGLE_CHAT = 0;
export const GROUP_CHAT = 1;
export const ROBOT = 1;
export const ROLE = { member: 0, manager: 1, owner: 2 } as const;
export const REQUEST = { pending: 0, accepted: 1, rejected: 2 } as const;
export const REPORT = { delivered: 1, read: 2 } as const;
export const MIN_PASSWORD_LENGTH = 10;
/** Of a person, a group or an alias. */
export const MAX_NAME_LENGTH = 64;

/** A passage that an answer rests on. Its fields come from a document, so none is trusted. */
export interface Citation {
  id: string;
  title: string;
  quote: string;
  page?: number;
  url?: string;
}

/** What a bot's stored answer holds beside its text. */
export interface AnswerDetails {
  citations?: Citation[];
  /** Questions that the asker may have meant. */
  choices?: string[];
  stopped?: boolean;
}

export type Thumb = "up" | "down";

/** Null is no vote. */
export interface Vote {
  messageUid: string;
  vote: Thumb | null;
}

export interface Message extends AnswerDetails {
  /** The uid, which rises with time. */
  messageId: string;
  /** Given to the author only; "0" for everyone else. */
  localMessageId?: string;
  from: string;
  conversationType: number;
  target: string;
  timestamp: number;
  content: Content;
  /** On a bot's answer, the uid of the question. */
  turn?: string;
  /** The uids of earlier messages that it answers too. */
  fragments?: string[];
  /** The name of the person who wrote it in a bot's place. */
  staff?: string;
  /** The kind of a notice about hand-off. */
  notice?: string;
}

/** Where the user's chat with the bot `target` stands in being handed to a person. */
export interface Standing {
  target: string;
  state: "bot" | "offered" | "queued" | "follow_up" | "with_person" | "closed";
  /** What asking for a person would bring now. */
  offer: "person" | "message" | "none";
  /** In the queue, from 1. */
  position: number;
  /** The name of the person who has the chat, or "". */
  staff: string;
  canRate: boolean;
  hasContact: boolean;
}

export interface User {
  uid: string;
  displayName: string;
  type: number;
  portrait: string;
  /** Empty, like `email`, except for friends. */
  mobile: string;
  email: string;
}

export interface FriendRequest {
  from: string;
  reason: string;
  status: number;
  timestamp: number;
}

export interface Group {
  target: string;
  name: string;
  portrait: string;
}

export interface Member {
  memberId: string;
  /** One of `ROLE`. */
  type: number;
}

/** `uid` has received, or read, everything in the chat `target` from before `date`. */
export interface Report {
  reportType: number;
  uid: string;
  target: string;
  date: number;
}

export interface Setting {
  scope: number;
  key: string;
  value: string;
  updateDt: number;
}

export interface Conversation {
  conversationType: number;
  target: string;
  line: number;
}

export interface StreamFrame {
  /** Stream id: the turn, followed by `.<n>` if the server restarted the answer. */
  i: string;
  /** Text to append. The opening frame has none. */
  d?: string;
  /** Set on the last frame. */
  f: boolean;
  /** The bot's user id. */
  t: string;
  /** The group's id, if the question was asked in one. */
  g?: string;
}

export interface Pull {
  current: string;
  head: string;
  messageResponseList: Message[];
  gapList?: Gap[];
}

/** The pull left out messages of this chat from before this uid. */
export interface Gap {
  conversation: Conversation;
  beforeUid: string;
}

export interface ConnectAck {
  messageHead: string;
}

export function singleChat(target: string): Conversation {
  return { conversationType: SINGLE_CHAT, target, line: 0 };
}

export function groupChat(target: string): Conversation {
  return { conversationType: GROUP_CHAT, target, line: 0 };
}

export function isGroup({ conversationType }: Conversation): boolean {
  return conversationType === GROUP_CHAT;
}

/** The chat in which `userId` sees the message. Null for chat rooms and channels. */
export function chatOf(message: Message, userId: string): Conversation | null {
  const { conversationType, from, target } = message;
  if (conversationType === GROUP_CHAT) return groupChat(target);
  return conversationType === SINGLE_CHAT ? singleChat(from === userId ? target : from) : null;
}
