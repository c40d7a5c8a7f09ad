<script setup lang="ts">
import { computed } from "vue";
import { isNotice } from "../protocol/content";
import type { Chat } from "../stores/chat";
import type { Summary } from "../stores/conversations";
import { language } from "../stores/preferences";
import { textOf } from "../text/content";
import { stripMarkdown } from "../text/markdown";
import { noticeText } from "../text/notices";
import { briefLabel } from "../text/time";
import { words } from "../text/words";
import PeerAvatar from "./base/PeerAvatar.vue";
import UnreadBadge from "./base/UnreadBadge.vue";

const { chat, summary } = defineProps<{ chat: Chat; summary: Summary }>();
defineEmits<{ open: [] }>();

const peer = computed(() => chat.peers.of(summary.conversation));
const preview = computed(() => {
  const { last } = summary;
  const { kind, bot } = peer.value;
  if (!last) return stripMarkdown(bot?.greeting[language.value] ?? "") || words.value.noMessages;
  if (isNotice(last.content)) return noticeText(last, chat.userId, chat.peers);
  const author = chat.peers.user(last.from);
  const text = author.kind === "bot" ? stripMarkdown(textOf(last.content)) : textOf(last.content);
  if (last.from === chat.userId) return words.value.preview(words.value.you, text);
  return kind === "group" ? words.value.preview(author.name, text) : text;
});
</script>

<template>
  <button class="conversation" @click="$emit('open')">
    <PeerAvatar :peer="peer" :size="42" />
    <span class="lines">
      <span class="line">
        <span class="name truncate">{{ peer.name }}</span>
        <span v-if="summary.last" class="time">{{ briefLabel(summary.last.timestamp) }}</span>
      </span>
      <span class="line">
        <span class="preview truncate" :class="{ fresh: summary.unread.length }">{{
          preview
        }}</span>
        <span
          v-if="summary.mentions.length"
          class="mentioned"
          role="img"
          :aria-label="words.mentions.mark"
          :title="words.mentions.mark"
          >@</span
        >
        <UnreadBadge :count="summary.unread.length" />
      </span>
    </span>
  </button>
</template>

<style scoped>
.conversation {
  display: flex;
  align-items: center;
  gap: 12px;
  width: 100%;
  padding: 10px;
  border-radius: 12px;
  outline-offset: -2px;
  text-align: start;
  transition: background 0.12s;
}

.conversation:hover {
  background: var(--hover);
}

.conversation[aria-current="true"] {
  background: var(--selected);
}

.lines {
  flex: 1;
  min-width: 0;
}

.line {
  display: flex;
  align-items: center;
  justify-content: space-between;
  gap: 8px;
}

.name {
  font-weight: 600;
}

.time {
  flex: none;
  color: var(--text-muted);
  font-size: 12px;
}

.mentioned {
  flex: none;
  width: 19px;
  margin-right: -4px;
  border-radius: 50%;
  background: var(--danger-fill);
  color: var(--on-accent);
  font-size: 12px;
  font-weight: 700;
  line-height: 19px;
  text-align: center;
}

.preview {
  flex: 1;
  color: var(--text-muted);
  font-size: 13.5px;
}

.fresh {
  color: var(--text);
}
</style>
