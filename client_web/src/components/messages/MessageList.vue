<script setup lang="ts">
import { computed, useTemplateRef } from "vue";
import { isNotice } from "../../protocol/content";
import type { Chat } from "../../stores/chat";
import type { Peer } from "../../stores/peers";
import type { Entry, Timeline } from "../../stores/timeline";
import { noticeText } from "../../text/notices";
import { dayLabel } from "../../text/time";
import { words } from "../../text/words";
import MessageRow from "./MessageRow.vue";
import { rowsOf } from "./rows";
import ScrollingLog from "./ScrollingLog.vue";

const { chat, timeline, peer } = defineProps<{ chat: Chat; timeline: Timeline; peer: Peer }>();
defineEmits<{ profile: [userId: string]; ask: [question: string, bot: Peer] }>();

const log = useTemplateRef<{ scrollToEnd: () => void }>("log");
defineExpose({ scrollToEnd: () => log.value?.scrollToEnd() });

function receiptOf({ from, state, timestamp }: Entry) {
  const reported = from === chat.userId && state === "stored" && peer.kind !== "bot";
  return reported ? chat.receipts.of(peer.id, timestamp) : undefined;
}

const rows = computed(() => rowsOf(timeline.entries.value, receiptOf));

const ownUids = computed(() => {
  const own = timeline.entries.value.filter(({ from }) => from === chat.userId);
  return new Set(own.map(({ uid }) => uid));
});

function answersUser({ turn }: Entry): boolean {
  return !!turn && (peer.kind !== "group" || ownUids.value.has(turn));
}

function loadMore(): void {
  if (timeline.history.value === "idle") void timeline.loadMore();
}
</script>

<template>
  <ScrollingLog ref="log" :busy="timeline.history.value === 'loading'" @near-top="loadMore">
    <div class="column">
      <p
        v-if="timeline.history.value === 'failed'"
        class="history"
        :class="{ alone: !rows.length }"
      >
        {{ words.historyFailed }}
        <button class="link-button" @click="timeline.loadMore()">{{ words.tryAgain }}</button>
      </p>
      <slot v-else-if="timeline.complete.value" name="start" />
      <p v-else class="history" :class="{ alone: !rows.length }">
        <span class="spinner" role="img" :aria-label="words.loading" />
      </p>
      <div v-for="{ entry, startsDay, ...row } in rows" :key="entry.key">
        <p v-if="startsDay" class="day">{{ dayLabel(entry.timestamp) }}</p>
        <p v-if="isNotice(entry.content)" class="notice-line" dir="auto" data-anchor>
          {{ noticeText(entry, chat.userId, chat.peers) }}
        </p>
        <MessageRow
          v-else
          v-bind="row"
          :chat="chat"
          :peer="peer"
          :entry="entry"
          :answers-user="answersUser(entry)"
          @profile="$emit('profile', $event)"
          @ask="(question, bot) => $emit('ask', question, bot)"
        />
      </div>
      <slot name="end" />
    </div>
  </ScrollingLog>
</template>

<style scoped>
.column {
  display: flex;
  flex-direction: column;
  max-width: var(--column-width);
  min-height: 100%;
  margin: 0 auto;
  padding: 12px var(--gutter) 16px;
}

.history {
  display: flex;
  align-items: center;
  justify-content: center;
  gap: 8px;
  height: 44px;
  color: var(--text-muted);
  font-size: 13.5px;
}

.alone {
  margin-block: auto;
}

.day {
  display: flex;
  align-items: center;
  gap: 12px;
  margin-top: 16px;
  color: var(--text-muted);
  font-size: 12px;
}

.day::before,
.day::after {
  content: "";
  flex: 1;
  border-top: 1px solid var(--line);
}

.notice-line {
  margin: 12px auto 0;
  max-width: 90%;
  color: var(--text-muted);
  font-size: 12.5px;
  text-align: center;
  overflow-wrap: anywhere;
}
</style>
