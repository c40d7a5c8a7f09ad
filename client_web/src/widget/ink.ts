/** Colours are `#rrggbb`. */

export function channel(colour: string, index: number): number {
  return parseInt(colour.slice(1 + 2 * index, 3 + 2 * index), 16);
}

/** WCAG's relative luminance to within 0.001, plus the 0.05 that makes a ratio their contrast. */
export function brightness(colour: string): number {
  return [0.2126, 0.7152, 0.0722].reduce(
    (sum, weight, index) => sum + weight * ((channel(colour, index) + 14.025) / 269.025) ** 2.4,
    0.05,
  );
}

/** White where its contrast is at least 4.5. Everywhere else, black's is. */
export function inkOn(colour: string): string {
  return 1.05 / brightness(colour) < 4.5 ? "#000000" : "#ffffff";
}
