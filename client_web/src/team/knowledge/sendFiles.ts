import { bearer, HttpError } from "../../protocol/http";
import { addressOf, type Query } from "../api";
import { session } from "../session";

interface Watching {
  signal?: AbortSignal;
  onProgress?: (share: number) => void;
}

/** Posts files as a form. Unlike `fetch`, it can tell how much has gone. */
export function sendFiles<T>(
  path: string,
  files: File[],
  query: Query = {},
  { signal, onProgress }: Watching = {},
): Promise<T> {
  const form = new FormData();
  for (const file of files) form.append("file", file);
  const request = new XMLHttpRequest();
  request.open("POST", addressOf(path, query));
  request.responseType = "json";
  for (const [name, value] of Object.entries(bearer(session.me.value?.token ?? ""))) {
    request.setRequestHeader(name, value);
  }
  request.upload.onprogress = ({ loaded, total }) => onProgress?.(loaded / total);
  signal?.addEventListener("abort", () => request.abort());
  return new Promise((resolve, reject) => {
    request.onloadend = () => {
      const { status } = request;
      const reply = request.response as (T & { error?: string }) | null;
      if (status === 401 || status === 403) void session.enter();
      if (reply && status < 300) resolve(reply);
      else reject(status ? new HttpError(status, reply?.error ?? "") : new Error("no reply"));
    };
    request.send(form);
  });
}
