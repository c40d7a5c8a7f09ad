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
