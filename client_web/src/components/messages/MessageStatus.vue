<script setup lang="ts">
import { computed, ref } from "vue";
import { NOTHING_WRITTEN } from "../../protocol/answers";
import type { Chat } from "../../stores/chat";
import type { Receipt } from "../../stores/receipts";
import type { Entry } from "../../stores/timeline";
import { timeLabel } from "../../text/time";
import { words } from "../../text/words";
import AppDialog from "../base/AppDialog.vue";
import AppIcon from "../base/AppIcon.vue";
import LongList from "../base/LongList.vue";
import PersonRow from "../people/PersonRow.vue";

/** The line under a bubble. `receipt` is given for the user's own messages to people. */
const { entry, receipt } = defineProps<{
  chat: Chat;
  entry: Entry;
  receipt?: Receipt;
  inGroup: boolean;
}>();

const listingReaders = ref(false);
const stage = computed(() => {
  if (receipt?.readers.length) return "read";
  return receipt?.delivered ? "delivered" : "sent";
});
</script>

<template>
  <p v-if="entry.state === 'failed' && entry.localId" class="meta failure" role="alert">
    <AppIcon name="alert" :size="14" />
    {{ entry.failure ? words.media.failure[entry.failure] : words.notSent }}
    <button class="link-button" @click="chat.sending.retry(entry.localId)">
      {{ words.retry }}
    </button>
    <button class="link-button" @click="chat.sending.discard(entry.localId)">
      {{ words.discard }}
    </button>
  </p>
  <p v-else-if="entry.state === 'uploading' && entry.localId" class="meta">
    <progress :value="entry.progress" :aria-label="words.media.uploading" />
    <button class="link-button" @click="chat.sending.discard(entry.localId)">
      {{ words.cancel }}
    </button>
  </p>
  <p v-else-if="entry.state === 'sending'" class="meta sending">{{ words.sending }}</p>
  <p v-else-if="entry.stream && entry.stream.state !== 'closed'" class="meta">
    {{ words.answering }}
  </p>
  <p v-else class="meta">
    <time :datetime="new Date(entry.timestamp).toISOString()">{{
      timeLabel(entry.timestamp)
    }}</time>
    <button
      v-if="receipt && inGroup && stage === 'read'"
      class="receipt read"
      @click="listingReaders = true"
    >
      {{ words.receipts.readBy(receipt.readers.length) }}
    </button>
    <span v-else-if="receipt" class="receipt" :class="stage">{{ words.receipts[stage] }}</span>
    <span
      v-if="entry.stopped && !NOTHING_WRITTEN.includes(entry.content.searchableContent)"
      class="stopped"
      >{{ words.answers.stopped }}</span
    >
  </p>
  <AppDialog
    v-if="listingReaders && receipt"
    :title="words.receipts.readBy(receipt.readers.length)"
    @close="listingReaders = false"
  >
    <LongList v-slot="{ item }" :items="chat.peers.people(receipt.readers)" :key-of="({ id }) => id"
      ><PersonRow class="reader" :peer="item"
    /></LongList>
  </AppDialog>
</template>

<style scoped>
.meta {
  display: flex;
  align-items: center;
  gap: 6px;
  margin: 3px 4px 0;
  color: var(--text-muted);
  font-size: 11.5px;
}

/* The delay keeps a prompt acknowledgement from showing as a blink. */
.sending {
  animation: appear 0.2s 0.4s backwards;
}

.failure {
  color: var(--danger);
  font-size: 13px;
}

.link-button {
  padding: 3px;
}

.stopped {
  padding: 0 6px;
  border-radius: 6px;
  background: var(--warning-surface);
  color: var(--warning);
  font-weight: 600;
}

.read {
  color: var(--accent-text);
}

.reader {
  padding: 6px 0;
}

progress {
  width: 110px;
  accent-color: var(--accent);
}

@keyframes appear {
  from {
    opacity: 0;
  }
}
</style>
