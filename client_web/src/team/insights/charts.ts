/** What the overview draws from a day's figures, and its headline numbers. */

import { brief, decimal, duration, figure, percent } from "../figures";
import { overviewWords } from "./overviewWords";
import type { Figures, Overview } from "./types";

type Reading = (figures: Figures) => number | null;
type Format = (value: number | null) => string;

export interface Series {
  name: string;
  tone: "blue" | "pale" | "grey" | "amber" | "red" | "rose";
  read: Reading;
}

export interface Chart {
  title: string;
  /** Bars are stacked. */
  kind: "bars" | "lines";
  series: Series[];
  format: Format;
  /** For the axis. */
  short: Format;
  top?: number;
  note?: string;
}

export interface Headline {
  title: string;
  read: Reading;
  format: Format;
  detail: string;
  /** Which way is good, if either is. */
  better?: 1 | -1;
}

const RATING_TONES = ["red", "rose", "grey", "pale", "blue"] as const;

const ratio = (part: number, whole: number) => (whole ? part / whole : null);
const sum = (values: number[]) => values.reduce((all, value) => all + value, 0);
const resolvedShare: Reading = (f) => ratio(f.resolved, f.conversations);
const meanRating: Reading = (f) =>
  ratio(sum(f.ratings.map((given, at) => given * (at + 1))), sum(f.ratings));

export function headlinesOf({ total }: Overview): Headline[] {
  const say = overviewWords.value;
  const liked = percent(ratio(total.thumbsUp, total.thumbsUp + total.thumbsDown));
  return [
    {
      title: say.conversations,
      read: (f) => f.conversations,
      format: figure,
      detail: say.ofQuestions(figure(total.questions)),
    },
    {
      title: say.resolved,
      read: resolvedShare,
      format: percent,
      detail: say.outOf(figure(total.resolved), figure(total.conversations)),
      better: 1,
    },
    {
      title: say.handOffs,
      read: (f) => f.handOffs,
      format: figure,
      detail: say.ofConversations(percent(ratio(total.handedOff, total.conversations))),
    },
    {
      title: say.rating,
      read: meanRating,
      format: decimal,
      detail: say.ofRatings(figure(sum(total.ratings)), liked),
      better: 1,
    },
    {
      title: say.firstText,
      read: (f) => f.firstTextMedianMs,
      format: duration,
      detail: say.withP95(duration(total.firstTextP95Ms)),
      better: -1,
    },
    {
      title: say.tokens,
      read: (f) => f.inputTokens + f.outputTokens,
      format: brief,
      detail: say.inAndOut(brief(total.inputTokens), brief(total.outputTokens)),
    },
  ];
}

export function chartsOf({ allTokens }: Overview): Chart[] {
  const say = overviewWords.value;
  const bars = (title: string, ...series: Series[]): Chart => ({
    title,
    kind: "bars",
    series,
    format: figure,
    short: brief,
  });
  const lines = (title: string, format: Format, ...series: Series[]): Chart => ({
    title,
    kind: "lines",
    series,
    format,
    short: format,
  });
  const rated = RATING_TONES.map((tone, at): Series => ({
    name: say.stars(at + 1),
    tone,
    read: (f) => f.ratings[at] ?? 0,
  }));
  return [
    bars(
      say.conversations,
      { name: say.resolved, tone: "blue", read: (f) => f.resolved },
      { name: say.handedOff, tone: "amber", read: (f) => f.handedOff },
      { name: say.unresolved, tone: "grey", read: (f) => f.unresolved },
    ),
    {
      ...lines(say.resolved, percent, { name: say.share, tone: "blue", read: resolvedShare }),
      top: 1,
      note: say.resolvedMeans,
    },
    bars(say.questions, { name: say.questions, tone: "blue", read: (f) => f.questions }),
    bars(say.handOffs, { name: say.handOffs, tone: "amber", read: (f) => f.handOffs }),
    bars(say.ratings, ...rated.reverse()),
    bars(
      say.thumbs,
      { name: say.up, tone: "blue", read: (f) => f.thumbsUp },
      { name: say.down, tone: "red", read: (f) => f.thumbsDown },
    ),
    lines(
      say.firstText,
      duration,
      { name: say.median, tone: "blue", read: (f) => f.firstTextMedianMs },
      { name: say.p95, tone: "amber", read: (f) => f.firstTextP95Ms },
    ),
    {
      ...bars(
        say.tokens,
        { name: say.input, tone: "blue", read: (f) => f.inputTokens },
        { name: say.output, tone: "pale", read: (f) => f.outputTokens },
      ),
      note: say.allTokens(brief(allTokens)),
    },
  ];
}
