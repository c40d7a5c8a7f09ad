import type { Passage } from "../types";
import type { testerWords } from "./words";

export interface Result extends Passage {
  isFaq: boolean;
  isExact: boolean;
  isUsed: boolean;
}

export interface SearchTest {
  path: keyof (typeof testerWords)["value"]["paths"];
  confidence: number;
  method: "keywords" | "hybrid";
  results: Result[];
  related: Passage[];
}
