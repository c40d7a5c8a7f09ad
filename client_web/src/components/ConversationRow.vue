<script setup lang="ts">
import { computed } from "vue";
import type { Summary } from "../stores/conversations";
import type { Peer } from "../stores/peers";
import { language } from "../stores/preferences";
import { textOf } from "../text/content";
import { stripMarkdown } from "../text/markdown";
import { briefLabel } from "../text/time";
import { words } from "../text/words";
import PeerAvatar from "./PeerAvatar.vue";
import UnreadBadge from "./UnreadBadge.vue";

const { summary, peer } = defineProps<{ summary: Summary; peer: Peer }>();

const preview = computed(() => {
  const { last } = summary;
  if (!last)
    return stripMarkdown(peer.bot?.greeting[language.value] ?? "") || words.value.noMessages;
  const text = textOf(last.content);
  if (last.from !== peer.id) return words.value.ownPreview(text);
  return peer.isBot ? stripMarkdown(text) : text;
});
</script>

<template>
  <button class="conversation">
    <PeerAvatar :peer="peer" :size="42" />
    <span class="lines">
      <span class="line">
        <span class="name truncate">{{ peer.name }}</span>
        <span v-if="summary.last" class="time">{{ briefLabel(summary.last.timestamp) }}</span>
      </span>
      <span class="line">
        <span class="preview truncate" :class="{ fresh: summary.unread }">{{ preview }}</span>
        <UnreadBadge :count="summary.unread" />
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

.preview {
  color: var(--text-muted);
  font-size: 13.5px;
}

.fresh {
  color: var(--text);
}
</style>
