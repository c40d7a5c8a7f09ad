/** What the stream has told this page, on whichever screen it is. */

import { computed, onScopeDispose, shallowReactive } from "vue";
import { isMe } from "./chats";
import type { Counts, DeskChat, DeskEvent, Team } from "./types";

type Listener = (event: Omit<DeskEvent, "counts"> & { isOwn?: boolean }) => void;

const listeners = new Set<Listener>();

interface Live {
  isLost: boolean;
  counts: Counts;
  team: Team | null;
  /** Conversations that wait for someone, or have unread messages for this user. */
  attention: number;
  /** The key of the conversation on the screen. */
  shown: string;
}

export const live = shallowReactive<Live>({
  isLost: false,
  counts: {},
  team: null,
  attention: 0,
  shown: "",
});

export const isAway = computed(() => live.team?.staff.find(isMe)?.presence === "away");

/** For as long as the calling component lives. */
export function onDeskEvent(listener: Listener): void {
  listeners.add(listener);
  onScopeDispose(() => listeners.delete(listener));
}

export function receive(event: DeskEvent): void {
  Object.assign(live, { isLost: false, counts: event.counts, team: event.team ?? live.team });
  for (const listener of listeners) listener(event);
}

/** The outcome of this user's own call, which should show even while the stream is down. */
export function showChange(chat: DeskChat): void {
  for (const listener of listeners) listener({ chats: [chat], isOwn: true });
}
