<script setup lang="ts">
import { computed, ref } from "vue";
import { knowledgeWords as say } from "./words";

const SHORT = /^(?:[^\n]*\n+){0,2}[^\n]*/;
const SHORT_LENGTH = 240;

/** A stored text exactly as it is, cut short until it is asked for. */
const { text } = defineProps<{ text: string }>();
const isWhole = ref(false);
const start = computed(() => SHORT.exec(text.slice(0, SHORT_LENGTH))?.[0] ?? "");
const isLong = computed(() => start.value.length < text.length);
</script>

<template>
  <p dir="auto">
    <span>{{ isWhole || !isLong ? text : `${start.replace(/\n+/g, "\n")}…` }}</span>
    <button v-if="isLong" type="button" :aria-expanded="isWhole" @click="isWhole = !isWhole">
      {{ isWhole ? say.showLess : say.showAll }}
    </button>
  </p>
</template>

<style scoped>
p {
  font-size: 14px;
  overflow-wrap: anywhere;
}

span {
  white-space: pre-wrap;
}

button {
  margin-inline-start: 8px;
  color: var(--accent-text);
  font-weight: 600;
}
</style>
