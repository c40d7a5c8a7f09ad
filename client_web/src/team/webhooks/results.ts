import { hookWords } from "./words";
import type { Delivery } from "./types";

/** How its last try went, or nothing before the first. */
export function resultOf({ state, problem, status, code }: Delivery): string {
  const say = hookWords.value;
  if (state === "skipped") return say.skipped;
  const reply = code ? `${say.code} ${String(code)}` : status ? `HTTP ${String(status)}` : "";
  return problem ? `${say.problems[problem]}${reply && ` (${reply})`}` : reply;
}
