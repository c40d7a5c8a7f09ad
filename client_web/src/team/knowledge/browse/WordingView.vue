<script setup lang="ts">
import type { Wording } from "../types";

/** One version of an entry or a passage. The slot stands in where there is none. */
defineProps<{ label: string; wording: Wording | null }>();
</script>

<template>
  <div class="version" role="group" :aria-label="label">
    <p class="label">{{ label }}</p>
    <template v-if="wording">
      <strong dir="auto">{{ wording.title }}</strong>
      <p v-if="wording.questions.length > 1" class="aside" dir="auto">
        {{ wording.questions.slice(1).join(" / ") }}
      </p>
      <p class="text" dir="auto">{{ wording.text }}</p>
    </template>
    <p v-else class="aside"><slot /></p>
  </div>
</template>

<style scoped>
.version {
  display: grid;
  align-content: start;
  gap: 4px;
  padding: 12px 14px;
  border-radius: 10px;
  background: var(--surface-sunken);
  font-size: 14px;
}

.label {
  color: var(--text-muted);
  font-size: 12.5px;
  font-weight: 600;
}

.text {
  white-space: pre-wrap;
}
</style>
