/**
 * What staff have written and the server has not stored: drafts, and messages on their way.
 *
 * A message keeps one `localId` through every try, so the server stores it once. Text outlasts a
 * reload of the tab.
 */

import { shallowReactive, watch } from "vue";
import { IMAGE, textContent, type Content } from "../../protocol/content";
import { wellFormed } from "../../protocol/frames";
import { HttpError, statusOf } from "../../protocol/http";
import { newLocalMessageId } from "../../protocol/ids";
import { put, safeName } from "../../protocol/media";
import { Saved } from "../../stores/saved";
import type { Draft } from "../../stores/sending";
import type { Attachment } from "../../stores/uploads";
import { api } from "../api";
import { session } from "../session";
import { keyOf, media, pathOf } from "./chats";
import { live } from "./live";
import type { ChatName } from "./types";

export type Mode = "reply" | "note";

export interface Unsent {
  localId: string;
  chat: ChatName;
  mode: Mode;
  content: Content;
  file?: File;
  /** `stored` until the transcript shows it. */
  state: "sending" | "failed" | "stored";
  error?: unknown;
}

interface Kept {
  owner?: string;
  drafts: Record<string, string>;
  unsent: Unsent[];
}

const saved = new Saved<Kept>("desk-unsent", "tab");
const drafts = shallowReactive(new Map<string, Draft>());
export const unsent = shallowReactive<Unsent[]>([]);
const queues = new Map<string, Promise<void>>();

export function draftOf(chat: ChatName, mode: Mode): Draft {
  const key = `${mode} ${keyOf(chat)}`;
  return drafts.get(key) ?? addDraft(key, "");
}

export function hasDraft(chat: ChatName): boolean {
  return ["reply", "note"].some((mode) => drafts.get(`${mode} ${keyOf(chat)}`)?.text.trim());
}

export const unsentIn = (chat: ChatName) => unsent.filter((m) => keyOf(m.chat) === keyOf(chat));

export function submit(chat: ChatName, mode: Mode, text: string, files: Attachment[]): void {
  // What failed earlier goes first, so that the customer reads it all in order.
  retryUnsent(chat);
  for (const each of [...(text ? [{ content: textContent(wellFormed(text)) }] : []), ...files]) {
    const localId = newLocalMessageId();
    const message = shallowReactive<Unsent>({ ...each, localId, chat, mode, state: "sending" });
    unsent.push(message);
    enqueue(message);
  }
}

export function retry(message: Unsent): void {
  if (message.state !== "failed") return;
  message.state = "sending";
  enqueue(message);
}

/** Those that the server did not refuse. */
export function retryUnsent(chat?: ChatName): void {
  for (const message of chat ? unsentIn(chat) : unsent) if (isPassing(message)) retry(message);
}

export function drop(message: Unsent): void {
  if (unsent.includes(message)) unsent.splice(unsent.indexOf(message), 1);
}

/** Restores what this user left in the tab, and keeps it saved until `stop` aborts. */
export function watchUnsent(stop: AbortSignal): void {
  const owner = session.me.value?.userId;
  const kept = saved.read();
  if (kept && kept.owner === owner) {
    for (const [key, text] of Object.entries(kept.drafts)) addDraft(key, text);
    unsent.push(
      ...kept.unsent.map((each) => shallowReactive<Unsent>({ ...each, state: "failed" })),
    );
  }
  const isOnItsWay = ({ state }: Unsent) => state !== "stored";
  const texts = () =>
    [...drafts].flatMap(([key, { text }]) => (text ? [[key, text] as const] : []));
  watch(
    () => ({
      owner,
      drafts: Object.fromEntries(texts()),
      unsent: unsent.filter((each) => isOnItsWay(each) && !each.file).map((each) => ({ ...each })),
    }),
    (now) => saved.write(now),
    { immediate: true },
  );
  const warn = (event: Event) => {
    if (unsent.some(isOnItsWay)) event.preventDefault();
  };
  addEventListener("beforeunload", warn, { signal: stop });
}

function addDraft(key: string, text: string): Draft {
  const draft = shallowReactive<Draft>({ text, attachments: [], picked: [] });
  drafts.set(key, draft);
  return draft;
}

function isPassing({ state, error }: Unsent): boolean {
  return state === "failed" && (statusOf(error) === 0 || statusOf(error) >= 500);
}

function enqueue(message: Unsent): void {
  const key = keyOf(message.chat);
  const turn = (queues.get(key) ?? Promise.resolve()).then(async () => {
    const own = unsentIn(message.chat);
    const blocker = own.slice(0, own.indexOf(message)).find(isPassing);
    try {
      if (blocker) throw blocker.error;
      if (own.includes(message)) await transmit(message);
      message.state = "stored";
      if (live.shown !== key) drop(message);
    } catch (error) {
      Object.assign(message, { state: "failed", error });
    }
    if (queues.get(key) === turn) queues.delete(key);
  });
  queues.set(key, turn);
}

async function transmit(message: Unsent): Promise<void> {
  const { chat, mode, file, content, localId } = message;
  const body = file
    ? { attachment: await upload(message, file) }
    : { text: content.searchableContent };
  const route = mode === "note" ? "notes" : "reply";
  await api.post(`${pathOf(chat)}/${route}`, { ...body, localId });
}

async function upload(message: Unsent, file: File): Promise<object> {
  const kind = message.content.type === IMAGE ? "image" : "file";
  const name = safeName(file.name);
  if (!message.content.remoteMediaUrl) {
    const grant = await api.post<{ uploadUrl: string; url: string }>("desk/uploads", {
      name,
      kind,
    });
    const status = await put(media.locate(grant.uploadUrl)?.own ?? grant.uploadUrl, file, {});
    if (!status) throw new Error("The upload was interrupted.");
    if (status >= 300) throw new HttpError(status, "");
    message.content = { ...message.content, remoteMediaUrl: grant.url };
  }
  const { remoteMediaUrl: url, binaryContent: thumbnail } = message.content;
  return { kind, url, name, size: file.size, thumbnail };
}
