/** The theme's accent colours, made from any one colour so that all text stays readable. */

import { brightness, channel, inkOn } from "./ink";

const MIN_CONTRAST = 4.65;
/** Of the theme's surfaces, `hardest` is the nearest to its text. */
const THEMES = {
  light: { surface: "#ffffff", hardest: "#e4e4e4", text: "#000000" },
  dark: { surface: "#15181f", hardest: "#2c2f35", text: "#ffffff" },
};

function mix(from: string, to: string, share: number): string {
  const mixed = [0, 1, 2].map((at) => channel(from, at) * (1 - share) + channel(to, at) * share);
  return `#${mixed.map((value) => Math.round(value).toString(16).padStart(2, "0")).join("")}`;
}

function contrast(one: string, other: string): number {
  const ratio = brightness(one) / brightness(other);
  return Math.max(ratio, 1 / ratio);
}

export function paletteOf(colour: string, theme: keyof typeof THEMES): Record<string, string> {
  const { surface, hardest, text } = THEMES[theme];
  const ink = inkOn(colour);
  let share = 0;
  while (contrast(mix(colour, text, share), hardest) < MIN_CONTRAST) share += 0.02;
  return {
    "--accent": colour,
    "--on-accent": ink,
    "--accent-hover": mix(colour, ink === "#ffffff" ? "#000000" : "#ffffff", 0.12),
    "--accent-text": mix(colour, text, share),
    "--selected": mix(surface, colour, 0.09),
  };
}
