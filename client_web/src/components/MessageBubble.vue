<script setup lang="ts">
import { computed } from "vue";
import { TEXT } from "../protocol/types";
import type { Peer } from "../stores/peers";
import type { Entry } from "../stores/timeline";
import { textOf } from "../text/content";
import { timeLabel } from "../text/time";
import { words } from "../text/words";
import AppIcon from "./AppIcon.vue";
import MarkdownText from "./MarkdownText.vue";
import PeerAvatar from "./PeerAvatar.vue";

/** `author` is absent on the user's own messages. */
const { entry } = defineProps<{
  entry: Entry;
  author?: Peer;
  startsRun: boolean;
  endsRun: boolean;
}>();
defineEmits<{ retry: [localId: string]; discard: [localId: string] }>();

const text = computed(() => textOf(entry.content));
</script>

<template>
  <article
    class="message"
    :class="{ own: !author, first: startsRun }"
    :data-state="entry.state"
    :aria-busy="entry.state === 'streaming'"
  >
    <div v-if="author" class="gutter">
      <PeerAvatar v-if="startsRun" :peer="author" :size="30" />
    </div>
    <div class="body">
      <span class="visually-hidden">{{ author?.name ?? words.you }}</span>
      <div class="bubble" data-anchor>
        <span
          v-if="entry.state === 'streaming' && !text.trim()"
          class="dots"
          role="img"
          :aria-label="words.answering"
          ><i /><i /><i
        /></span>
        <MarkdownText v-else-if="author?.isBot && entry.content.type === TEXT" :source="text" />
        <p v-else class="plain" dir="auto">{{ text }}</p>
      </div>
      <p v-if="entry.state === 'failed' && entry.localId" class="meta failure" role="alert">
        <AppIcon name="alert" :size="14" />
        {{ words.notSent }}
        <button class="link-button" @click="$emit('retry', entry.localId)">
          {{ words.retry }}
        </button>
        <button class="link-button" @click="$emit('discard', entry.localId)">
          {{ words.discard }}
        </button>
      </p>
      <p v-else-if="endsRun" class="meta">
        <template v-if="entry.state === 'sending'">{{ words.sending }}</template>
        <template v-else-if="entry.state === 'streaming'">{{ words.answering }}</template>
        <time v-else :datetime="new Date(entry.timestamp).toISOString()">{{
          timeLabel(entry.timestamp)
        }}</time>
      </p>
    </div>
  </article>
</template>

<style scoped>
.message {
  display: flex;
  gap: 10px;
  margin-top: 3px;
}

.first {
  margin-top: 12px;
}

.own {
  justify-content: flex-end;
}

.gutter {
  flex: 0 0 30px;
}

.body {
  display: flex;
  flex-direction: column;
  align-items: flex-start;
  min-width: 0;
  max-width: min(620px, 100% - 52px);
}

.own .body {
  align-items: flex-end;
}

.bubble {
  max-width: 100%;
  padding: 9px 14px;
  border-radius: 6px 18px 18px;
  background: var(--bubble);
  line-height: 1.55;
  overflow-wrap: anywhere;
}

.own .bubble {
  border-radius: 18px 6px 18px 18px;
  background: var(--accent);
  color: var(--on-accent);
}

/* The delay keeps a prompt acknowledgement from showing as a blink. */
[data-state="sending"] .bubble {
  animation: dim 0.2s 0.4s forwards;
}

[data-state="sending"] .meta {
  animation: appear 0.2s 0.4s backwards;
}

.own[data-state="failed"] .bubble {
  background: var(--danger-surface);
  color: var(--text);
}

.plain {
  white-space: pre-wrap;
}

.meta {
  display: flex;
  align-items: center;
  gap: 6px;
  margin: 3px 4px 0;
  color: var(--text-muted);
  font-size: 11.5px;
}

.failure {
  color: var(--danger);
  font-size: 13px;
}

.failure button {
  padding: 3px;
}

.dots {
  display: flex;
  align-items: center;
  gap: 4px;
  height: 1.55em;
}

.dots i {
  width: 7px;
  height: 7px;
  border-radius: 50%;
  background: var(--text-muted);
  animation: pulse 1.2s infinite;
}

.dots i:nth-child(2) {
  animation-delay: 0.15s;
}

.dots i:nth-child(3) {
  animation-delay: 0.3s;
}

@keyframes pulse {
  50% {
    opacity: 0.3;
  }
}

@keyframes appear {
  from {
    opacity: 0;
  }
}

@keyframes dim {
  to {
    opacity: 0.65;
  }
}
</style>
