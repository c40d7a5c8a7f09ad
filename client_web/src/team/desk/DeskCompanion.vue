<script setup lang="ts">
import { onBeforeUnmount } from "vue";
import { useRouter } from "vue-router";
import { shownName } from "../names";
import { alertOf, unlockSound } from "./alerts";
import { keyOf, linkOf, nameOf } from "./chats";
import { previewOf } from "./labels";
import { isAway, live, receive } from "./live";
import { retryUnsent, watchUnsent } from "./outbox";
import { followStream } from "./stream";
import { shareAmongTabs } from "./tabs";
import type { DeskChat, DeskEvent } from "./types";
import { OCCASIONS, Watchlist, type News } from "./watchlist";
import { deskWords as say } from "./words";

const router = useRouter();
const mounted = new AbortController();
const { signal } = mounted;
const watchlist = new Watchlist(tell);
let holding: AbortController | null = null;
/** Events wait for a catch-up, which would otherwise overwrite them with older rows. */
let inOrder = Promise.resolve();

function tell(news: News, chat: DeskChat): void {
  const name = nameOf(chat);
  const isWatched = live.shown === keyOf(name) && document.hasFocus();
  if (isWatched || (news === "waiting" && isAway.value)) return;
  alertOf(OCCASIONS[news], {
    title: say.value.alerts[news](shownName(chat.customer.name)),
    body: previewOf(chat.last),
    tag: keyOf(name),
    open: () => void router.push(linkOf(name)),
  });
}

function onEvent(event: DeskEvent): void {
  receive(event);
  if (event.reset) retryUnsent();
  inOrder = inOrder.then(async () => {
    const { counts, chats = [], gone = [] } = event;
    if (event.reset) await watchlist.catchUp(counts).catch(() => null);
    for (const chat of chats) watchlist.note(chat);
    for (const name of gone) watchlist.forget(name);
    live.attention = (counts.queue ?? 0) + (counts.followUps ?? 0) + watchlist.unread;
    if (holding) report(live.attention);
  });
}

function letGo(): void {
  holding?.abort();
  holding = null;
}

const report = shareAmongTabs(signal, {
  hold() {
    if (holding) return;
    holding = new AbortController();
    watchlist.startAfresh();
    void followStream(holding.signal, { onEvent, onLost: () => (live.isLost = true) });
  },
  rest(attention) {
    letGo();
    live.attention = attention;
  },
});

for (const type of ["click", "keydown"]) addEventListener(type, unlockSound, { signal });
watchUnsent(signal);
onBeforeUnmount(() => {
  letGo();
  mounted.abort();
});
</script>

<template>
  <p class="lost" role="status">{{ live.isLost ? say.reconnecting : "" }}</p>
</template>

<style scoped>
.lost {
  position: fixed;
  z-index: 9;
  top: 64px;
  left: 50%;
  width: max-content;
  max-width: calc(100% - 32px);
  border-radius: 10px;
  background: var(--warning-surface);
  box-shadow: var(--shadow);
  color: var(--warning);
  font-size: 13.5px;
  font-weight: 600;
  transform: translateX(-50%);
  pointer-events: none;
}

.lost:not(:empty) {
  padding: 6px 14px;
}

@media (max-width: 820px) {
  .lost {
    top: 8px;
  }
}
</style>
