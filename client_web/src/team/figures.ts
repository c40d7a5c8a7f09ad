/** Figures as people read them. */

import { locale } from "../text/words";
import { teamWords } from "./words";

export const NONE = "–";

function formatter(options: Intl.NumberFormatOptions) {
  return (value: number | null) => value?.toLocaleString(locale.value, options) ?? NONE;
}

export const figure = formatter({});
export const percent = formatter({ style: "percent" });
export const decimal = formatter({ maximumFractionDigits: 2 });
export const brief = formatter({ notation: "compact", maximumSignificantDigits: 3 });

/** For English. */
export const counted = (count: number, one: string, many = `${one}s`) =>
  `${figure(count)} ${count === 1 ? one : many}`;

export function duration(ms: number | null): string {
  if (ms === null) return NONE;
  const { milliseconds, seconds } = teamWords.value;
  return ms < 1000 ? milliseconds(figure(ms)) : seconds(decimal(ms / 1000));
}
