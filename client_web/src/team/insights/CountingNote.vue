<script setup lang="ts">
import { useIntervalFn } from "@vueuse/core";
import { turnWords } from "./turnWords";

const AGAIN_MS = 5000;

/** While it is shown, it has its screen load again. */
const emit = defineEmits<{ again: [] }>();
useIntervalFn(() => emit("again"), AGAIN_MS);
</script>

<template>
  <p class="caution" role="status">{{ turnWords.counting }}</p>
</template>
