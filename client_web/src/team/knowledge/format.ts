import { locale } from "../../text/words";

export const figure = (count: number) => count.toLocaleString(locale.value);

export const percent = (share: number) => share.toLocaleString(locale.value, { style: "percent" });

/** For English. */
export const counted = (count: number, one: string, many = `${one}s`) =>
  `${figure(count)} ${count === 1 ? one : many}`;

export const linesOf = (text: string) =>
  text
    .split("\n")
    .map((line) => line.trim())
    .filter(Boolean);

/** A file's name or a page's address, as a person would write it. */
export function readable(location: string): string {
  // Browsers escape a quotation mark in an uploaded file's name.
  if (!/^https?:/.test(location))
    return location.replace(/^(upload|manual):/, "").replaceAll("%22", '"');
  try {
    return decodeURI(location);
  } catch {
    return location;
  }
}
