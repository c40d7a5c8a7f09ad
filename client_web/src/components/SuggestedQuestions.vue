<script setup lang="ts">
import { words } from "../text/words";
import AppIcon from "./base/AppIcon.vue";

defineProps<{ questions: string[]; compact: boolean }>();
defineEmits<{ ask: [question: string] }>();
</script>

<template>
  <div
    v-if="questions.length"
    :class="compact ? 'chips' : 'cards'"
    role="group"
    :aria-label="words.suggestions"
  >
    <button v-for="question in questions" :key="question" @click="$emit('ask', question)">
      {{ question }}
      <AppIcon v-if="!compact" name="forward" :size="16" />
    </button>
  </div>
</template>

<style scoped>
button {
  border: 1px solid var(--line);
  background: var(--surface-raised);
  text-align: start;
  transition:
    border-color 0.12s,
    background 0.12s;
}

@media (hover: hover) {
  button:hover {
    border-color: var(--accent-text);
    background: var(--selected);
  }
}

.cards {
  display: grid;
  gap: 8px;
  width: 100%;
  max-width: 440px;
  margin-top: 24px;
}

.cards button {
  display: flex;
  align-items: center;
  justify-content: space-between;
  gap: 12px;
  padding: 11px 12px 11px 16px;
  border-radius: 12px;
}

.chips {
  display: flex;
  flex-wrap: wrap;
  justify-content: flex-end;
  gap: 8px;
  margin-top: 14px;
}

.chips button {
  padding: 6px 14px;
  border-radius: 18px;
  color: var(--accent-text);
  font-size: 14px;
}

svg {
  color: var(--accent-text);
}
</style>
