/** Each sub-signal's request and reply, and each push. */

import type { Content } from "./content";
import type { Conversation, FriendRequest, Group, Member, Message, Pull } from "./types";
import type { Report, Setting, Standing, StreamFrame, Thumb, User, Vote } from "./types";

interface Call<Request, Reply = unknown> {
  request: Request;
  reply: Reply;
}

export interface Requests {
  MS: Call<
    Conversation & { from: string; localMessageId: string; content: Content },
    { messageId: string; timestamp: number }
  >;
  MP: Call<{ messageId: string; type: 0; pullType: 0 | 1; sendMessageCount: 0 }, Pull>;
  LRM: Call<
    { beforeUid: string; count: number; conversation: Conversation & { type: number } },
    { messageResponseList: Message[] }
  >;
  MR: Call<{ messageUid: string }>;
  SAS: Call<{ turn: string }>;
  AV: Call<Vote>;
  AVP: Call<Record<string, never>, Record<string, Thumb>>;

  HOG: Call<{ target: string }, Standing>;
  HOA: Call<{ target: string; language: string }, Standing>;
  HOC: Call<{ target: string }, Standing>;
  HOM: Call<{ target: string; text: string; contact: string; localMessageId: string }, Standing>;
  HOR: Call<{ target: string; rating: number; comment: string }, Standing>;

  UPUI: Call<string[], User[]>;
  US: Call<{ keyword: string; fuzzy: 0; page: 0 }, User[]>;
  MMI: Call<{ type: number; value: string }>;
  FP: Call<{ version: 0 }, { friendUid: string; alias: string }[]>;
  FAR: Call<{ targetUserId: string; reason: string }>;
  FRP: Call<{ version: 0 }, FriendRequest[]>;
  FHR: Call<{ targetUid: string; status: number }>;
  /** `reason` is the alias. */
  FALS: Call<{ targetUserId: string; reason: string }>;

  GC: Call<{ groupInfo: { name: string; type: 0 }; groupMembers: Member[] }, { groupId: string }>;
  GPGI: Call<string[], Group[]>;
  GPGM: Call<{ groupId: string; version: 0 }, Member[]>;
  GAM: Call<{ groupId: string; groupMembers: Member[] }>;
  GKM: Call<{ groupId: string; memberIds: string[] }>;
  GMI: Call<{ groupId: string; type: number; value: string }>;
  GQ: Call<{ groupId: string }>;
  GD: Call<{ groupId: string }>;

  MDR: Call<{ target: string; date: number }>;
  MRR: Call<{ target: string; date: number; type: number; line: number; tos: string[] }>;
  MRP: Call<{ id: string; type: number }, { messageReportList: Report[] }>;

  GMURL: Call<{ mediaType: number; key: string }, { url: string; domain: string }>;
  UG: Call<{ version: number }, Setting[]>;
  UP: Call<Omit<Setting, "updateDt">>;
}

export interface Pushes {
  MN: { messageHead: string };
  RMN: { fromUser: string; messageUid: string };
  MRN: { messageHead: string; type: number };
  FN: { head: string };
  FRN: { version: string };
  UN: { head: string };
  SAI: StreamFrame;
  AVN: Vote;
  HON: Standing;
}
