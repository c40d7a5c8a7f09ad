<script setup lang="ts">
import { computed } from "vue";
import { TEXT } from "../../protocol/content";
import type { Chat } from "../../stores/chat";
import type { Entry } from "../../stores/timeline";
import { closeBold } from "../../text/markdown";
import { words } from "../../text/words";
import MarkdownText from "./MarkdownText.vue";
import MediaContent from "./MediaContent.vue";
import PlainText from "./PlainText.vue";
import WaitingDots from "./WaitingDots.vue";

const { entry } = defineProps<{ chat: Chat; entry: Entry; own: boolean; fromBot: boolean }>();

const markdown = computed(() => {
  const text = entry.content.searchableContent;
  return entry.stream || entry.stopped ? closeBold(text) : text;
});
</script>

<template>
  <div class="bubble" :class="[entry.state, { own }]" data-anchor>
    <WaitingDots
      v-if="entry.state === 'streaming' && !entry.content.searchableContent.trim()"
      role="img"
      :aria-label="words.answering"
    />
    <MediaContent
      v-else-if="entry.content.type !== TEXT"
      :content="entry.content"
      :media="chat.media"
    />
    <MarkdownText v-else-if="fromBot" :source="markdown" />
    <PlainText v-else :chat="chat" :content="entry.content" />
  </div>
</template>

<style scoped>
.bubble {
  --link: var(--accent-text);
  min-width: 0;
  padding: 9px 14px;
  border-radius: 6px 18px 18px;
  background: var(--bubble);
  line-height: 1.55;
  overflow-wrap: anywhere;
}

.own {
  --link: currentcolor;
  border-radius: 18px 6px 18px 18px;
  background: var(--accent);
  color: var(--on-accent);
}

.own :deep(mark) {
  padding: 0;
  background: none;
  color: inherit;
}

/* The delay keeps a prompt acknowledgement from showing as a blink. */
.sending,
.uploading {
  animation: dim 0.2s 0.4s forwards;
}

.failed {
  background: var(--danger-surface);
  color: var(--text);
}

.bubble:has(> .picture, > video, > audio) {
  max-width: 320px;
  padding: 0;
  background: none;
}

@keyframes dim {
  to {
    opacity: 0.65;
  }
}
</style>
