import type { hookWords } from "./words";

export const FORMATS = ["json", "wecom", "dingtalk", "feishu", "slack"] as const;
export const SUBJECTS = ["message", "hand_off", "rating"] as const;
export const STATES = ["pending", "failed", "delivered", "skipped"] as const;

export type Format = (typeof FORMATS)[number];
export type Subject = (typeof SUBJECTS)[number];
export type State = (typeof STATES)[number];

export interface Delivery {
  id: number;
  eventId: string;
  type: string;
  bot: string;
  customer: string;
  state: State;
  attempts: number;
  createdAt: number;
  triedAt: number | null;
  nextAt: number | null;
  status: number | null;
  problem: "" | keyof typeof hookWords.value.problems;
  code: number | null;
}

export interface Webhook {
  id: string;
  name: string;
  format: Format;
  shownUrl: string;
  events: Subject[];
  language: "en" | "zh";
  isOn: boolean;
  isSigned: boolean;
  pending: number;
  failed: number;
  dropped: number;
  latest: Delivery | null;
}
