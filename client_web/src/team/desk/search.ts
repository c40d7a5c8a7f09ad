/** One search of past conversations. */

import { onScopeDispose, shallowReactive } from "vue";
import { api } from "../api";
import { useLoad } from "../requests";
import type { Person } from "./types";

const INDEXING_POLL_MS = 2000;

interface Hit {
  bot: string;
  customer: Person;
}

interface FoundCustomer extends Hit {
  activeAt: number;
  matched: string;
}

interface FoundMessages {
  messages: (Hit & {
    id: string;
    kind: "customer" | "bot" | "staff" | "note";
    sentAt: number;
    snippet: { text: string; isMatch: boolean }[];
  })[];
  next: string | null;
  isPartial: boolean;
}

export function useSearch(q: string) {
  const state = shallowReactive({ pages: 1, isOpen: true });
  let timer: number | undefined;

  async function findMessages(): Promise<FoundMessages> {
    clearTimeout(timer);
    const found: FoundMessages = { messages: [], next: "", isPartial: false };
    for (let page = 0; page < state.pages && found.next !== null; page++) {
      const got = await api.get<FoundMessages>("desk/search/messages", { q, before: found.next });
      found.messages.push(...got.messages);
      found.next = got.next;
      found.isPartial ||= got.isPartial;
    }
    if (found.isPartial && state.isOpen) {
      timer = window.setTimeout(() => void messages.reload(), INDEXING_POLL_MS);
    }
    return found;
  }

  const messages = useLoad(findMessages, [() => state.pages]);
  const customers = useLoad(() =>
    api.get<{ customers: FoundCustomer[] }>("desk/search/customers", { q }),
  );
  onScopeDispose(() => {
    state.isOpen = false;
    clearTimeout(timer);
  });
  return { messages, customers, more: () => state.pages++ };
}
