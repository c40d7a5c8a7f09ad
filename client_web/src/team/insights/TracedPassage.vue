<script setup lang="ts">
import GraphPath from "../knowledge/GraphPath.vue";
import { turnWords } from "./turnWords";
import type { TracedPassage } from "./types";

defineProps<{ passage: TracedPassage }>();
</script>

<template>
  <details :open="passage.use === 'cited'">
    <summary>
      <span class="aside score">{{ turnWords.score }} {{ passage.score.toFixed(2) }}</span>
      <span class="title">{{ passage.title || passage.id }}</span>
      <span v-if="passage.since !== 'same'" class="tag warning">
        {{ turnWords.since[passage.since] }}
      </span>
      <span class="tag" :class="{ muted: passage.use !== 'cited' }">
        {{ turnWords.uses[passage.use] }}
      </span>
    </summary>
    <div class="stack">
      <GraphPath v-if="passage.via.length" :via="passage.via" />
      <div v-if="passage.quote && passage.quote !== passage.text">
        <p class="aside">{{ turnWords.quoted }}</p>
        <p class="text" dir="auto">{{ passage.quote }}</p>
      </div>
      <div v-if="passage.text">
        <p
          v-if="passage.since !== 'same' || (passage.quote && passage.quote !== passage.text)"
          class="aside"
        >
          {{ turnWords.textNow }}
        </p>
        <p class="text" dir="auto">{{ passage.text }}</p>
      </div>
      <code class="aside">{{ passage.id }}</code>
    </div>
  </details>
</template>

<style scoped>
details {
  border: 1px solid var(--line);
  border-radius: 10px;
  font-size: 14px;
}

summary {
  padding: 9px 12px;
  border-radius: 10px;
  cursor: pointer;
}

summary > span {
  margin-inline-end: 8px;
}

.title {
  font-weight: 600;
}

summary > .score {
  float: inline-end;
  margin-inline: 8px 0;
  font-variant-numeric: tabular-nums;
}

.stack {
  gap: 8px;
  padding: 0 12px 12px;
}

.text {
  white-space: pre-wrap;
}
</style>
