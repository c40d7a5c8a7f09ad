<script setup lang="ts">
import { computed, onMounted, onUpdated, useTemplateRef } from "vue";
import { useChatScroll } from "../composables/useChatScroll";
import type { Peer } from "../stores/peers";
import type { Entry, Timeline } from "../stores/timeline";
import { dayLabel, dayOf } from "../text/time";
import { words } from "../text/words";
import AppIcon from "./AppIcon.vue";
import MessageBubble from "./MessageBubble.vue";

const LOAD_WITHIN_PX = 300;
const RUN_GAP_MS = 5 * 60_000;

const { timeline } = defineProps<{ timeline: Timeline; peer: Peer; userId: string }>();
defineEmits<{ retry: [localId: string]; discard: [localId: string] }>();

const viewport = useTemplateRef<HTMLElement>("viewport");
const { following, scrollToEnd } = useChatScroll(viewport);
defineExpose({ scrollToEnd });

/** A run is one sender's messages close in time; it shows one avatar and one time. */
function sameRun(a: Entry | undefined, b: Entry | undefined): boolean {
  return !!a && !!b && a.from === b.from && b.timestamp - a.timestamp < RUN_GAP_MS;
}

const rows = computed(() => {
  let day = 0;
  return timeline.entries.value.map((entry, index, all) => {
    // A streaming bubble has only this device's clock, which may be on another day.
    const startsDay = entry.state !== "streaming" && dayOf(entry.timestamp) > day;
    if (startsDay) day = dayOf(entry.timestamp);
    return {
      entry,
      startsDay,
      startsRun: !sameRun(all[index - 1], entry),
      endsRun: !sameRun(entry, all[index + 1]),
    };
  });
});

function loadIfNearTop(): void {
  const nearTop = viewport.value && viewport.value.scrollTop < LOAD_WITHIN_PX;
  if (nearTop && timeline.history.value === "idle") void timeline.loadMore();
}

// A page too short to scroll raises no scroll event.
onMounted(loadIfNearTop);
onUpdated(loadIfNearTop);
</script>

<template>
  <div class="list">
    <div
      ref="viewport"
      class="viewport"
      role="log"
      tabindex="0"
      :aria-label="words.messages"
      :aria-busy="timeline.history.value === 'loading'"
      @scroll.passive="loadIfNearTop"
    >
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
        <div v-for="{ entry, startsDay, startsRun, endsRun } in rows" :key="entry.key">
          <p v-if="startsDay" class="day">{{ dayLabel(entry.timestamp) }}</p>
          <MessageBubble
            :entry="entry"
            :author="entry.from === userId ? undefined : peer"
            :starts-run="startsRun"
            :ends-run="endsRun"
            @retry="$emit('retry', $event)"
            @discard="$emit('discard', $event)"
          />
        </div>
        <slot name="end" />
      </div>
    </div>
    <button v-if="!following" class="latest" @click="scrollToEnd">
      <AppIcon name="down" :size="16" />
      {{ words.jumpToLatest }}
    </button>
  </div>
</template>

<style scoped>
.list {
  position: relative;
  flex: 1;
  min-height: 0;
}

.viewport {
  position: relative;
  height: 100%;
  overflow: hidden auto;
  overflow-anchor: none;
  overscroll-behavior: contain;
  outline-offset: -2px;
}

.column {
  display: flex;
  flex-direction: column;
  max-width: var(--column-width);
  min-height: 100%;
  margin: 0 auto;
  padding: 12px clamp(12px, 3cqw, 24px) 16px;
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

.latest {
  position: absolute;
  bottom: 12px;
  left: 50%;
  display: flex;
  align-items: center;
  gap: 6px;
  padding: 7px 14px 7px 11px;
  border: 1px solid var(--line);
  border-radius: 20px;
  background: var(--surface-raised);
  box-shadow: var(--shadow);
  font-size: 13px;
  font-weight: 600;
  white-space: nowrap;
  transform: translateX(-50%);
}
</style>
