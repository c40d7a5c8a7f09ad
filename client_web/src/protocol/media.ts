/** Media addresses, and uploading. */

import type { Connection } from "./connection";
import { wellFormed } from "./frames";

const MAX_NAME_LENGTH = 60;
const STALLED_MS = 60_000;
const TOO_LARGE = 413;

export type UploadFailure = "interrupted" | "refused" | "tooLarge";
export type Uploaded = { ok: true; url: string } | { ok: false; reason: UploadFailure };

export interface MediaAddress {
  /** As it was sent. Only ever opened by a click. */
  link: string;
  /** The same file on this page's server, if the path is one of Feida's. Safe to load. */
  own: string | null;
}

/** Null unless `address` is HTTP(S). */
export function webAddress(address: string | undefined): URL | null {
  // Most people have no portrait, and throwing is slow.
  if (!address) return null;
  try {
    const url = new URL(address);
    return url.protocol === "http:" || url.protocol === "https:" ? url : null;
  } catch {
    return null;
  }
}

/** The host is not compared: a server can have many names. */
export function locateMedia(address: string | undefined, base: URL): MediaAddress | null {
  const url = webAddress(address);
  if (!url) return null;
  const root = [base.pathname, "/"].find((path) => url.pathname.startsWith(`${path}media/`));
  const own = root && new URL(url.pathname.slice(root.length) + url.search, base).href;
  return { link: url.href, own: own ?? null };
}

interface Watcher {
  signal?: AbortSignal;
  onProgress?: (fraction: number) => void;
}

export class Media {
  constructor(
    private readonly base: URL,
    private readonly connection: Connection,
    private readonly userId: string,
  ) {}

  locate(address: string | undefined): MediaAddress | null {
    return locateMedia(address, this.base);
  }

  /** Never rejects. */
  async upload(file: File, mediaType: number, watcher: Watcher = {}): Promise<Uploaded> {
    const key = `${mediaType}-${this.userId}-${Date.now()}-${safeName(file.name)}`;
    const grant = await this.connection.request("GMURL", { mediaType, key });
    if (!grant.ok) {
      return { ok: false, reason: grant.reason === "refused" ? "refused" : "interrupted" };
    }
    if (watcher.signal?.aborted) return { ok: false, reason: "interrupted" };
    const { url, domain } = grant.value;
    // The page may connect only to its own origin, which need not be the server's public one.
    const status = await put(this.locate(url)?.own ?? url, file, watcher);
    if (status >= 200 && status < 300) {
      return { ok: true, url: `${domain}/${encodeURIComponent(key)}` };
    }
    if (status === TOO_LARGE) return { ok: false, reason: "tooLarge" };
    return { ok: false, reason: status >= 400 && status < 500 ? "refused" : "interrupted" };
  }
}

/** Keeps the end of a long name, where its extension is. */
export function safeName(name: string): string {
  const letters = Array.from(wellFormed(name).replace(/[\p{C}/\\#?%<>"]/gu, "_"));
  return letters.slice(-MAX_NAME_LENGTH).join("");
}

/** Resolves to the status, or 0 with no answer. `fetch` cannot report an upload's progress. */
export function put(url: string, file: File, { signal, onProgress }: Watcher): Promise<number> {
  return new Promise((resolve) => {
    const request = new XMLHttpRequest();
    const abort = () => request.abort();
    let stalled = setTimeout(abort, STALLED_MS);
    signal?.addEventListener("abort", abort);
    request.upload.onprogress = ({ loaded, total }) => {
      clearTimeout(stalled);
      stalled = setTimeout(abort, STALLED_MS);
      onProgress?.(loaded / total);
    };
    request.onloadend = () => {
      clearTimeout(stalled);
      resolve(request.status);
    };
    request.open("PUT", url);
    request.send(file);
  });
}
