/** One measure of a set, beside the set that was live then and no weights. Higher is better. */
export interface Trial {
  cases: number;
  new: number;
  live: number;
  without: number;
}

export interface WeightSet {
  version: number;
  kind: "votes" | "graph";
  madeAt: number;
  size: number;
  heldBack: Trial | null;
  own: Trial | null;
  refusal: string;
  restores: number | null;
}
