<script setup lang="ts">
import { computed } from "vue";
import { MENTION, type Content } from "../../protocol/content";
import type { Chat } from "../../stores/chat";
import { publicNames } from "../../stores/peers";
import { EVERYONE } from "../../text/mentions";
import { segmentsOf } from "../../text/segments";

/** With no `chat`, mentions are not marked. */
const { chat, content } = defineProps<{ chat?: Chat; content: Content }>();

const everyone = computed(() => (content.mentionedType === MENTION.all ? EVERYONE : []));
const namesOf = (ids: string[]) =>
  ids.flatMap((id) => (chat ? publicNames(chat.peers.user(id)) : []));
const segments = computed(() => {
  const names = [...everyone.value, ...namesOf(content.mentionedTargets ?? [])];
  return segmentsOf(content.searchableContent, names);
});
const forMe = (name: string) =>
  [...everyone.value, ...namesOf([chat?.userId ?? ""])].includes(name);
</script>

<template>
  <p class="plain" dir="auto">
    <template v-for="({ text, link, mention }, index) in segments" :key="index">
      <a v-if="link" :href="link" target="_blank" rel="noopener noreferrer">{{ text }}</a>
      <mark v-else-if="mention" :class="{ me: forMe(mention) }">{{ text }}</mark>
      <template v-else>{{ text }}</template>
    </template>
  </p>
</template>

<style scoped>
.plain {
  white-space: pre-wrap;
}

a,
mark {
  background: none;
  color: var(--link);
  text-underline-offset: 2px;
}

mark {
  font-weight: 600;
}

.me {
  padding: 1px 3px;
  border-radius: 5px;
  background: var(--mention-surface);
  color: var(--text);
}
</style>
