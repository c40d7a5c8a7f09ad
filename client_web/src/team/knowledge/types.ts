/** What the knowledge API sends and takes. */

export interface Faq {
  question: string;
  answer: string;
  similar: string[];
}

export interface Step {
  edge: "hit" | "link" | "next" | "confirmed" | "backlink" | "previous" | "similar";
  id: string;
  title: string;
  /** The edge's, or for the hit its score. */
  weight?: number;
}

export interface Passage {
  id: string;
  title: string;
  score: number;
  text: string;
  via?: Step[];
}

export interface Wording {
  title: string;
  text: string;
  /** Empty for a passage. */
  questions: string[];
}

export interface Item extends Wording {
  id: string;
  passage: number;
  revision: string;
  source: string;
  page: number;
  url: string;
  edited: boolean;
}

export interface Items {
  items: Item[];
  total: number;
  blocked: string[];
}

export type Outcome =
  "added" | "replaced" | "unchanged" | "removed" | "skipped" | "failed" | "incomplete";

export interface Job {
  id: string;
  kind: "upload" | "crawl";
  title: string;
  site: string | null;
  state: "queued" | "running" | "done" | "failed" | "cancelled";
  done: number;
  total: number;
  counts: Partial<Record<Outcome, number>>;
  reason: string;
  createdAt: number;
  finishedAt: number | null;
}
