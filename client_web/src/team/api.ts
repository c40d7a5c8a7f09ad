/** The HTTP API, called as whoever is signed in. A refusal throws an HttpError. */

import { bearer, checked } from "../protocol/http";
import { session } from "./session";

const TIMEOUT_MS = 60_000;

export type Query = Record<string, string | number | boolean | null | undefined>;
type Options = Omit<RequestInit, "headers"> & { headers?: Record<string, string> };

/** `path` lies under `/api/`. Values that are empty are left out. */
export function addressOf(path: string, query: Query = {}): URL {
  const address = new URL(`api/${path}`, session.server.base);
  for (const [name, value] of Object.entries(query)) {
    if ((value ?? "") !== "") address.searchParams.set(name, String(value));
  }
  return address;
}

export async function send(address: URL, options: Options = {}): Promise<Response> {
  const headers = { ...options.headers, ...bearer(session.me.value?.token ?? "") };
  if (typeof options.body === "string") headers["Content-Type"] = "application/json";
  const response = await fetch(address, { ...options, headers });
  // The login has ended, or its role has changed.
  if (response.status === 401 || response.status === 403) void session.enter();
  return checked(response);
}

async function call<T>(method: string, path: string, body?: object, query?: Query): Promise<T> {
  const options = { method, body: JSON.stringify(body), signal: AbortSignal.timeout(TIMEOUT_MS) };
  return (await (await send(addressOf(path, query), options)).json()) as T;
}

/** Saves a reply under the file name that the server gives it. */
async function download(path: string, query?: Query): Promise<void> {
  const response = await send(addressOf(path, query));
  const link = document.createElement("a");
  const disposition = response.headers.get("Content-Disposition") ?? "";
  link.download = /filename="?([^";]+)/.exec(disposition)?.[1] ?? "";
  link.href = URL.createObjectURL(await response.blob());
  link.click();
  URL.revokeObjectURL(link.href);
}

export const api = {
  get: <T>(path: string, query?: Query) => call<T>("GET", path, undefined, query),
  post: <T>(path: string, body: object = {}, query?: Query) => call<T>("POST", path, body, query),
  put: <T>(path: string, body: object = {}, query?: Query) => call<T>("PUT", path, body, query),
  patch: <T>(path: string, body: object, query?: Query) => call<T>("PATCH", path, body, query),
  delete: <T>(path: string, query?: Query) => call<T>("DELETE", path, undefined, query),
  download,
};
