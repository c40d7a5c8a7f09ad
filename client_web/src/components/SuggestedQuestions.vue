<script setup lang="ts">
import { words } from "../text/words";
import AppIcon from "./base/AppIcon.vue";

/** `cards` fill an empty chat, `chips` end one, and `choices` sit under an answer. */
defineProps<{ questions: string[]; look: "cards" | "chips" | "choices" }>();
defineEmits<{ ask: [question: string] }>();
</script>

<template>
  <div
    v-if="questions.length"
    :class="look"
    role="group"
    :aria-label="look === 'choices' ? words.answers.choices : words.suggestions"
  >
    <button
      v-for="question in questions"
      :key="question"
      dir="auto"
      @click="$emit('ask', question)"
    >
      {{ question }}
      <AppIcon v-if="look !== 'chips'" name="forward" :size="16" />
    </button>
  </div>
</template>

<style scoped>
button {
  border: 1px solid var(--line);
  background: var(--surface-raised);
  text-align: start;
  overflow-wrap: anywhere;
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

.cards button,
.choices button {
  display: flex;
  align-items: center;
  justify-content: space-between;
  gap: 12px;
  padding: 11px 12px 11px 16px;
  border-radius: 12px;
}

.choices {
  display: grid;
  gap: 5px;
  margin-top: 6px;
}

.choices button {
  padding: 8px 9px 8px 14px;
  color: var(--accent-text);
  font-size: 14px;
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
