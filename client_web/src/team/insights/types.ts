import type { Step } from "../knowledge/types";

export interface TracedPassage {
  id: string;
  title: string;
  score: number;
  via: Step[];
  use: "cited" | "given" | "offered" | "unused";
  since: "same" | "changed" | "deleted" | "unknown";
  text: string;
  quote: string;
}

export interface Trace {
  id: string;
  bot: string;
  customer: string | null;
  customerName: string | null;
  askedAt: number;
  state: string;
  question: string | null;
  answer: string | null;
  route: string;
  path: string;
  passages: TracedPassage[];
  waitedMs: number | null;
  firstTextMs: number | null;
  totalMs: number | null;
  calls: number;
  inputTokens: number;
  outputTokens: number;
}

export interface TurnRow extends Omit<Trace, "route" | "passages" | "waitedMs"> {
  thumb: string;
}

export interface TurnPage {
  turns: TurnRow[];
  next: string | null;
  isCounting: boolean;
}

export interface Figures {
  conversations: number;
  resolved: number;
  handedOff: number;
  unresolved: number;
  questions: number;
  handOffs: number;
  ratings: number[];
  thumbsUp: number;
  thumbsDown: number;
  firstTextMedianMs: number | null;
  firstTextP95Ms: number | null;
  inputTokens: number;
  outputTokens: number;
}

export interface Overview {
  total: Figures;
  previous: Figures;
  days: { day: string; figures: Figures }[];
  allTokens: number;
  isCounting: boolean;
}

export type MissReason = "fallback" | "choices" | "thumb" | "hand_off";

export interface MissWording {
  id: string;
  text: string;
  count: number;
  turn: string;
}

export interface MissGroup {
  count: number;
  lastAskedAt: number;
  reasons: Partial<Record<MissReason, number>>;
  examples: [MissWording, ...MissWording[]];
  wordings: string[];
}

export interface UnansweredList {
  groups: MissGroup[];
  total: number;
  misses: number;
  leftOut: number;
  revision: number;
  isCounting: boolean;
}
