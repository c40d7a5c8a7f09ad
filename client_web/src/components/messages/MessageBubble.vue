<script setup lang="ts">
import { computed } from "vue";
import { TEXT } from "../../protocol/content";
import type { Media } from "../../protocol/media";
import type { Chat } from "../../stores/chat";
import type { Entry } from "../../stores/timeline";
import { closeBold } from "../../text/markdown";
import { words } from "../../text/words";
import MarkdownText from "./MarkdownText.vue";
import MediaContent from "./MediaContent.vue";
import PlainText from "./PlainText.vue";
import WaitingDots from "./WaitingDots.vue";

/** The desk has no `chat`, and gives only the way to find media. */
const { entry } = defineProps<{
  chat: Chat | { media: Pick<Media, "locate"> };
  entry: Pick<Entry, "content" | "state" | "stream" | "stopped">;
  own: boolean;
  isMarkdown: boolean;
}>();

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
    <MarkdownText v-else-if="isMarkdown" :source="markdown" />
    <PlainText v-else :chat="'peers' in chat ? chat : undefined" :content="entry.content" />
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
