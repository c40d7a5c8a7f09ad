<script setup lang="ts">
import { every } from "../requests";
import { turnWords } from "./turnWords";

const AGAIN_MS = 5000;

/** While it is shown, it has its screen load again. */
const emit = defineEmits<{ again: [] }>();
every(AGAIN_MS, () => emit("again"));
</script>

<template>
  <p role="status">{{ turnWords.counting }}</p>
</template>

<style scoped>
p {
  padding: 9px 14px;
  border-radius: 10px;
  background: var(--warning-surface);
  color: var(--warning);
  font-size: 14px;
}
</style>
