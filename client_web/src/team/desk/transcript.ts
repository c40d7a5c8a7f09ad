/** One conversation and a window of its messages, kept the same as the server's. */

import { useTimeoutFn } from "@vueuse/core";
import { shallowReactive, watch } from "vue";
import { statusOf } from "../../protocol/http";
import { compareIds } from "../../protocol/ids";
import { api } from "../api";
import type { Loaded } from "../requests";
import { keyOf, nameOf, pathOf } from "./chats";
import { live, onDeskEvent } from "./live";
import { drop, unsentIn } from "./outbox";
import { coalesced } from "./coalesced";
import type { ChatDetail, ChatName, DeskMessage } from "./types";

const PAGE_SIZE = 50;
const MAX_PAGE_SIZE = 100;
const TYPING_MS = 6000;
const RETRY_MS = 3000;

interface Stretch {
  messages: DeskMessage[];
  hasOlder: boolean;
  hasNewer: boolean;
}

export interface Transcript extends Loaded<ChatDetail & Stretch> {
  isTyping: boolean;
  extend: (way: "older" | "newer" | "latest") => Promise<void>;
}

/** It opens at the end, or around the message `at`. */
export function useTranscript(name: ChatName, at?: string) {
  const key = keyOf(name);
  const wanted = { older: false, newer: false, latest: false, changes: false };
  const loadWanted = coalesced(load);
  const retry = useTimeoutFn(() => void reload(), RETRY_MS, { immediate: false });
  const typingEnds = useTimeoutFn(() => (loaded.isTyping = false), TYPING_MS, { immediate: false });
  const loaded: Transcript = shallowReactive({
    data: null,
    error: null,
    busy: true,
    isTyping: false,
    reload,
    extend(way: keyof typeof wanted) {
      wanted[way] = loaded.busy = true;
      return loadWanted();
    },
  });

  const page = (query: object) =>
    api.get<Stretch>(`${pathOf(name)}/messages`, { limit: PAGE_SIZE, ...query });

  function reload(): Promise<void> {
    wanted.changes = true;
    return loadWanted();
  }

  async function load(): Promise<void> {
    retry.stop();
    const stored = unsentIn(name).filter(({ state }) => state === "stored");
    try {
      const [detail, shown] = await Promise.all([api.get<ChatDetail>(pathOf(name)), readWindow()]);
      if (shown.messages.at(-1)?.id !== loaded.data?.messages.at(-1)?.id) loaded.isTyping = false;
      Object.assign(loaded, { data: { ...detail, ...shown }, error: null });
      // Among them may be one whose reply was lost, and which is shown as failed.
      const arrived = new Set(shown.messages.map(({ localId }) => localId));
      [...stored, ...unsentIn(name).filter(({ localId }) => arrived.has(localId))].forEach(drop);
    } catch (error) {
      loaded.error = error;
      if (statusOf(error) === 404) loaded.data = null;
      else if (live.shown === key) retry.start();
    }
    loaded.busy = false;
  }

  /** After a change all that is shown is read again, since a recall or a thumb can change any of it. */
  async function readWindow(): Promise<Stretch> {
    const { older, newer, latest, changes } = wanted;
    Object.assign(wanted, { older: false, newer: false, latest: false, changes: false });
    const [first, last] = [loaded.data?.messages[0], loaded.data?.messages.at(-1)];
    if (latest || !loaded.data || !first || !last) return page(latest ? {} : { around: at });
    const before = older ? await page({ before: first.id }) : { ...loaded.data, messages: [] };
    const shown = { messages: [...before.messages], hasOlder: before.hasOlder, hasNewer: true };
    const { messages: held, hasNewer: endsEarly } = loaded.data;
    if (!changes && !newer && !loaded.error)
      return { ...shown, messages: [...before.messages, ...held], hasNewer: endsEarly };
    let after = String(BigInt(first.id) - 1n);
    const isEnough = () => endsEarly && compareIds(after, last.id) >= Number(newer);
    while (shown.hasNewer && !isEnough()) {
      const { messages, hasNewer } = await page({ after, limit: MAX_PAGE_SIZE });
      shown.messages.push(...keepingSame(held, messages));
      shown.hasNewer = hasNewer && messages.length > 0;
      after = messages.at(-1)?.id ?? after;
    }
    return shown;
  }

  onDeskEvent(({ reset, chats = [], gone = [], typing = [] }) => {
    if (reset || [...chats.map(nameOf), ...gone].map(keyOf).includes(key)) void reload();
    if (typing.map(keyOf).includes(key)) {
      loaded.isTyping = true;
      typingEnds.start();
    }
  });
  watch(
    () => unsentIn(name).filter(({ state }) => state === "stored").length,
    (count, before) => {
      if (count > before) void reload();
    },
  );

  void reload();
  return loaded;
}

/** A message that stays the same object is not drawn again. */
function keepingSame(held: DeskMessage[], read: DeskMessage[]): DeskMessage[] {
  const byId = new Map(held.map((message) => [message.id, message]));
  return read.map((message) => {
    const old = byId.get(message.id);
    return old && JSON.stringify(old) === JSON.stringify(message) ? old : message;
  });
}
