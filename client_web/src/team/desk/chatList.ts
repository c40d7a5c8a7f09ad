/** One list of conversations. The server orders it, so a change to it fetches its pages again. */

import { promiseTimeout } from "@vueuse/core";
import { onScopeDispose, shallowReactive } from "vue";
import { api } from "../api";
import type { Loaded } from "../requests";
import { keyOf, listOf, nameOf } from "./chats";
import { onDeskEvent } from "./live";
import { coalesced } from "./coalesced";
import type { ChatPage, DeskChat, ListName } from "./types";

const PAGE_SIZE = 40;
const PAUSE_A_PAGE_MS = 400;

interface ChatList extends Loaded<DeskChat[]> {
  hasMore: boolean;
  more: () => void;
}

export function useChatList(list: ListName) {
  let pages = 1;
  let isOpen = true;
  const reload = coalesced(load);
  const loaded: ChatList = shallowReactive({
    data: null,
    error: null,
    busy: true,
    hasMore: false,
    reload,
    more() {
      pages += Number(!loaded.busy && !loaded.error);
      loaded.busy = true;
      void reload();
    },
  });
  // A busy bot changes its list many times a second.
  const reloadSoon = coalesced(async () => {
    await reload();
    await promiseTimeout(pages * PAUSE_A_PAGE_MS);
  });

  async function load(): Promise<void> {
    const found = new Map<string, DeskChat>();
    let after: string | null = "";
    try {
      for (let page = 0; isOpen && page < pages && after !== null; page++) {
        const got: ChatPage = await api.get("desk/chats", { list, after, limit: PAGE_SIZE });
        for (const chat of got.chats) found.set(keyOf(nameOf(chat)), chat);
        after = got.next;
      }
      Object.assign(loaded, { data: [...found.values()], hasMore: after !== null, error: null });
    } catch (error) {
      loaded.error = error;
    }
    loaded.busy = false;
  }

  onDeskEvent(({ reset, chats = [], gone = [] }) => {
    const changed = new Set([...chats.map(nameOf), ...gone].map(keyOf));
    const belongs = (chat: DeskChat) => (list === "closed" ? chat.isClosed : listOf(chat) === list);
    const wasHere = loaded.data?.some((chat) => changed.has(keyOf(nameOf(chat)))) ?? true;
    if (reset || wasHere || chats.some(belongs)) void reloadSoon();
  });
  onScopeDispose(() => (isOpen = false));
  void reload();
  return loaded;
}
