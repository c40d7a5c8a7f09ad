<script setup lang="ts">
import { words } from "../text/words";
import AppIcon from "./base/AppIcon.vue";

/** `cards` fill an empty chat, `chips` end one, and `choices` sit under an answer. */
defineProps<{ questions: string[]; look: "cards" | "chips" | "choices"; disabled?: boolean }>();
defineEmits<{ ask: [question: string] }>();
</script>

<template>
  <div
    v-if="questions.length"
    :class="look"
    role="group"
    :aria-label="look === 'choices' ? words.answers.choices : words.suggestions"
  >
    <!-- The second press of a double click would ask again. -->
    <button
      v-for="(question, index) in questions"
      :key="question"
      :disabled="disabled"
      @click="$event.detail > 1 || $emit('ask', question)"
    >
      <span v-if="look === 'choices'" class="number" aria-hidden="true">{{ index + 1 }}</span>
      <span class="question" dir="auto">{{ question }}</span>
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
  button:enabled:hover {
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
  gap: 9px;
  padding: 8px 9px 8px 14px;
  color: var(--accent-text);
  font-size: 14px;
}

.choices button:disabled {
  opacity: 0.6;
}

.number {
  flex: none;
  color: var(--text-muted);
  font-size: 12.5px;
}

.question {
  flex: 1;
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
