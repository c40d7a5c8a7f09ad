/** The shapes on the wire. Uids and sequences are decimal strings, as they outgrow a number. */

export interface Login {
  userId: string;
  clientId: string;
  token: string;
}

export const SINGLE_CHAT = 0;
export const ROBOT = 1;
export const TEXT = 1;
/** In Unicode code points, which is how the server counts. */
export const MAX_TEXT_LENGTH = 65_536;

export interface Content {
  type: number;
  searchableContent: string;
  content?: string;
}

export interface Message {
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
}

export interface User {
  uid: string;
  displayName: string;
  type: number;
}

export interface Conversation {
  conversationType: number;
  target: string;
  line: number;
}

export interface StreamFrame {
  /** Stream id: the turn, followed by `.<n>` if the server restarted the answer. */
  i: string;
  /** Text to append. */
  d?: string;
  /** Set on the last frame. */
  f: boolean;
  /** The bot's user id. */
  t: string;
}

export interface Pull {
  current: string;
  head: string;
  messageResponseList: Message[];
  gapList?: { conversation: Conversation; beforeUid: string }[];
}

/** Each sub-signal's request and reply. */
export interface Requests {
  FP: { request: { version: 0 }; reply: { friendUid: string }[] };
  UPUI: { request: string[]; reply: User[] };
  MS: {
    request: Conversation & { from: string; localMessageId: string; content: Content };
    reply: { messageId: string; timestamp: number };
  };
  MP: {
    request: { messageId: string; type: 0; pullType: 0 | 1; sendMessageCount: 0 };
    reply: Pull;
  };
  LRM: {
    request: { beforeUid: string; count: number; conversation: Conversation & { type: number } };
    reply: { messageResponseList: Message[] };
  };
}

export interface Pushes {
  MN: { messageHead: string };
  SAI: StreamFrame;
}

export interface ConnectAck {
  messageHead: string;
}

export function singleChat(target: string): Conversation {
  return { conversationType: SINGLE_CHAT, target, line: 0 };
}
