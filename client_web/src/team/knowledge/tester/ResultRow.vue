<script setup lang="ts">
import { percent } from "../../figures";
import ClampedText from "../ClampedText.vue";
import { readable } from "../format";
import { knowledgeWords } from "../words";
import type { Result } from "./types";
import { testerWords as say } from "./words";

defineProps<{ result: Result; mayConfirm: boolean }>();
const emit = defineEmits<{ confirm: [] }>();
</script>

<template>
  <li>
    <div class="score" :title="say.score">
      <span class="visually-hidden">{{ say.score }}</span>
      <strong>{{ percent(result.score) }}</strong>
      <span class="bar"><span :style="{ width: `${result.score * 100}%` }" /></span>
    </div>
    <div class="about">
      <p class="title">
        <strong dir="auto">{{ result.title || readable(result.id) }}</strong>
        <span class="tag" :class="{ muted: !result.isFaq }">
          {{ result.isFaq ? knowledgeWords.faq : knowledgeWords.passage }}
        </span>
        <span v-if="result.isUsed" class="tag good">{{ say.used }}</span>
        <span v-if="result.isExact" class="tag good">{{ say.exact }}</span>
      </p>
      <ClampedText :text="result.text" />
      <p v-if="!result.isFaq" class="aside">{{ readable(result.id) }}</p>
    </div>
    <button
      v-if="mayConfirm && !result.isExact"
      class="button quiet small"
      @click="emit('confirm')"
    >
      {{ say.confirm }}
    </button>
  </li>
</template>

<style scoped>
li {
  display: flex;
  flex-wrap: wrap;
  align-items: start;
  gap: 4px 16px;
  padding: 12px 0;
  border-top: 1px solid var(--line);
}

.score {
  position: relative;
  display: grid;
  gap: 3px;
  width: 52px;
  font-variant-numeric: tabular-nums;
}

.bar {
  display: flex;
  height: 5px;
  overflow: hidden;
  border-radius: 3px;
  background: var(--hover);
}

.bar span {
  background: var(--accent);
}

.about {
  display: grid;
  flex: 1 1 200px;
  gap: 3px;
  min-width: 0;
}

.title {
  display: flex;
  flex-wrap: wrap;
  align-items: center;
  gap: 2px 8px;
}

.aside {
  font-size: 12.5px;
}

button {
  margin-inline-start: auto;
}
</style>
