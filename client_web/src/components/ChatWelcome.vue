<script setup lang="ts">
import { computed } from "vue";
import type { Peer } from "../stores/peers";
import { language } from "../stores/preferences";
import { words } from "../text/words";
import AppIcon from "./AppIcon.vue";
import MarkdownText from "./MarkdownText.vue";
import PeerAvatar from "./PeerAvatar.vue";

const { peer } = defineProps<{ peer: Peer; isNew: boolean }>();
defineEmits<{ ask: [question: string] }>();

const suggestions = computed(() => peer.bot?.suggestions[language.value] ?? []);
</script>

<template>
  <section class="welcome" :class="{ alone: isNew }">
    <PeerAvatar :peer="peer" :size="isNew ? 60 : 44" />
    <p class="name">{{ peer.name }}</p>
    <MarkdownText v-if="peer.bot" class="greeting" :source="peer.bot.greeting[language]" />
    <p v-else-if="isNew" class="greeting">{{ words.sayHello(peer.name) }}</p>
    <p v-if="peer.bot?.empty" class="notice">
      {{ words.emptyBot }} <code class="command">feida ingest</code>
    </p>
    <div
      v-if="isNew && suggestions.length"
      class="suggestions"
      role="group"
      :aria-label="words.suggestions"
    >
      <button v-for="question in suggestions" :key="question" @click="$emit('ask', question)">
        {{ question }}
        <AppIcon name="forward" :size="16" />
      </button>
    </div>
  </section>
</template>

<style scoped>
.welcome {
  display: flex;
  flex-direction: column;
  align-items: center;
  padding: 16px 0 8px;
  text-align: center;
  overflow-wrap: anywhere;
}

.alone {
  margin-block: auto;
  padding-bottom: 32px;
}

.name {
  margin: 10px 0 4px;
  font-size: 16px;
  font-weight: 700;
}

.alone .name {
  margin-top: 16px;
  font-size: 22px;
  letter-spacing: -0.01em;
}

.greeting {
  max-width: 480px;
  color: var(--text-muted);
}

.notice {
  max-width: 440px;
  margin-top: 18px;
  padding: 12px 16px;
  border: 1px dashed var(--line-strong);
  border-radius: 12px;
  color: var(--text-muted);
  font-size: 13.5px;
}

.suggestions {
  display: grid;
  gap: 8px;
  width: 100%;
  max-width: 440px;
  margin-top: 24px;
}

button {
  display: flex;
  align-items: center;
  justify-content: space-between;
  gap: 12px;
  padding: 11px 12px 11px 16px;
  border: 1px solid var(--line);
  border-radius: 12px;
  background: var(--surface-raised);
  text-align: start;
  transition:
    border-color 0.12s,
    background 0.12s;
}

button:hover {
  border-color: var(--accent-text);
  background: var(--selected);
}

button svg {
  color: var(--accent-text);
}
</style>
