import { useIntervalFn, useTimestamp } from "@vueuse/core";
import { computed } from "vue";
import { locale, words } from "./words";

const TICK_MS = 10_000;

export const timeZone = Intl.DateTimeFormat().resolvedOptions().timeZone;
/** For labels that go out of date while a page stays open. */
export const now = useTimestamp({ scheduler: (tick) => useIntervalFn(tick, TICK_MS) });
const today = computed(() => dayOf(now.value));

function formatter(options: Intl.DateTimeFormatOptions) {
  return computed(() => new Intl.DateTimeFormat(locale.value, options));
}

const clock = formatter({ timeStyle: "short" });
const longDate = formatter({ dateStyle: "long" });
const moment = formatter({ dateStyle: "medium", timeStyle: "short" });
const dateWithYear = formatter({ dateStyle: "medium" });
const shortDate = formatter({ month: "short", day: "numeric" });

/** Midnight at the start of the timestamp's local day. */
export function dayOf(timestamp: number): number {
  return new Date(timestamp).setHours(0, 0, 0, 0);
}

function recentDay(timestamp: number): "today" | "yesterday" | null {
  const day = dayOf(timestamp);
  if (day === today.value) return "today";
  return day === dayOf(today.value - 1) ? "yesterday" : null;
}

export function timeLabel(timestamp: number): string {
  return clock.value.format(timestamp);
}

export function dayLabel(timestamp: number): string {
  const recent = recentDay(timestamp);
  return recent ? words.value[recent] : longDate.value.format(timestamp);
}

/** The time for today, otherwise the day. */
export function briefLabel(timestamp: number): string {
  const recent = recentDay(timestamp);
  if (recent === "today") return timeLabel(timestamp);
  if (recent) return words.value[recent];
  const isThisYear = new Date(timestamp).getFullYear() === new Date(today.value).getFullYear();
  return (isThisYear ? shortDate : dateWithYear).value.format(timestamp);
}

export function momentLabel(timestamp: number): string {
  return moment.value.format(timestamp);
}
