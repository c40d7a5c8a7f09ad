/**
 * The frame's values, kept in the host's own storage. Browsers block or empty a third party's, and
 * this way each site has its own guest. Where even this is blocked, nothing is kept.
 */

import { TAB } from "./messages";

function inEach(act: (area: Storage, isTabs: boolean) => void): void {
  try {
    act(localStorage, false);
    act(sessionStorage, true);
  } catch {
    // Blocked or full.
  }
}

export function readAll(prefix: string): Record<string, string> {
  const values: Record<string, string> = {};
  inEach((area) => {
    for (const key of Object.keys(area)) {
      if (key.startsWith(prefix)) values[key.slice(prefix.length)] = area[key] as string;
    }
  });
  return values;
}

export function write(prefix: string, key: string, value?: string | null): void {
  inEach((area, isTabs) => {
    if (!value) area.removeItem(prefix + key);
    else if (key.startsWith(TAB) === isTabs) area.setItem(prefix + key, value);
  });
}
