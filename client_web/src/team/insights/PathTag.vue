<script setup lang="ts">
import { turnWords } from "./turnWords";

const TONES: Record<string, string | undefined> = {
  faq: "good",
  confident: "good",
  checked: "good",
  quoted: "good",
  choices: "warning",
  fallback: "warning",
  busy: "bad",
  failed: "bad",
};

defineProps<{ path: string }>();
</script>

<template>
  <span v-if="path" class="tag" :class="TONES[path] ?? 'muted'">
    {{ turnWords.paths[path] ?? path }}
  </span>
</template>
