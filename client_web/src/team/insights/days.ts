/** Days as the API names them, such as 2026-03-01, in the viewer's time zone. */

import { locale } from "../../text/words";

const DAY_MS = 86_400_000;
const MOST_DAYS = 366;
const EARLIEST = "2018-01-01";

export const PRESETS = [7, 30, 90, 365];
export const USUAL_RANGE = "30";

interface Days {
  first: string;
  last: string;
}

export function today(): string {
  const now = new Date();
  return new Date(now.getTime() - now.getTimezoneOffset() * 60_000).toISOString().slice(0, 10);
}

function shifted(day: string, by: number): string {
  return new Date(Date.parse(day) + by * DAY_MS).toISOString().slice(0, 10);
}

export function dayName(day: string, weekday?: "short"): string {
  const options = { month: "short", day: "numeric", weekday, timeZone: "UTC" } as const;
  return new Date(day).toLocaleDateString(locale.value, options);
}

export function isRange({ first, last }: Days): boolean {
  const apart = (Date.parse(last) - Date.parse(first)) / DAY_MS;
  return first >= EARLIEST && apart >= 0 && apart < MOST_DAYS;
}

export function daysIn(range: string): Days {
  const [first = "", last = ""] = range.split("_");
  if (isRange({ first, last })) return { first, last };
  const length = Number(PRESETS.includes(Number(range)) ? range : USUAL_RANGE);
  return { first: shifted(today(), 1 - length), last: today() };
}
