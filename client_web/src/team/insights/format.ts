/** Figures as people read them. */

import { locale } from "../../text/words";
import { turnWords } from "./turnWords";

export const NONE = "–";

function formatted(value: number | null, options: Intl.NumberFormatOptions): string {
  return value === null ? NONE : value.toLocaleString(locale.value, options);
}

export const count = (value: number | null) => formatted(value, {});
export const share = (value: number | null) => formatted(value, { style: "percent" });
export const decimal = (value: number | null) => formatted(value, { maximumFractionDigits: 2 });
export const brief = (value: number | null) =>
  formatted(value, { notation: "compact", maximumSignificantDigits: 3 });

export function duration(ms: number | null): string {
  if (ms === null) return NONE;
  const { milliseconds, seconds } = turnWords.value;
  return ms < 1000 ? milliseconds(count(ms)) : seconds(decimal(ms / 1000));
}
