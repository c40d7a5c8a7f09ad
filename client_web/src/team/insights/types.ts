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
