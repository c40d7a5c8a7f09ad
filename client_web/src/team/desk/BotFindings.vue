<script setup lang="ts">
import { computed, ref } from "vue";
import AppDialog from "../../components/base/AppDialog.vue";
import AppIcon from "../../components/base/AppIcon.vue";
import AnswerSources from "../../components/messages/AnswerSources.vue";
import { words } from "../../text/words";
import PathTag from "../insights/PathTag.vue";
import TurnTrace from "../insights/TurnTrace.vue";
import type { BotAnswer } from "./types";
import { deskWords as say } from "./words";

const { answer } = defineProps<{ answer: BotAnswer }>();
const showsTrace = ref(false);

const best = computed(() => Math.max(...answer.sources.map(({ score }) => score)));
/** A passage that was cited has a title. One that was only found has its id. */
const found = computed(() =>
  answer.sources.map(({ id, score }) => {
    const title = answer.citations.find((each) => each.id === id)?.title ?? "";
    return { title: title || id, score: score.toFixed(2) };
  }),
);
const isOpen = ref(false);
</script>

<template>
  <div class="findings">
    <p class="summary">
      <PathTag :path="answer.path" />
      <span v-if="answer.thumb" class="tag thumb" :class="answer.thumb === 'up' ? 'good' : 'bad'">
        <AppIcon name="thumb" :size="12" :class="answer.thumb" />
        {{ words.answers.thumbs[answer.thumb] }}
      </span>
      <button
        v-if="found.length"
        class="link-button"
        :aria-expanded="isOpen"
        @click="isOpen = !isOpen"
      >
        {{ say.found(found.length, best.toFixed(2)) }}
      </button>
      <button class="link-button" @click="showsTrace = true">{{ say.trace }}</button>
    </p>
    <div v-if="isOpen" class="passages">
      <ul class="rows">
        <li v-for="({ title, score }, index) in found" :key="index">
          <span class="truncate" dir="auto">{{ title }}</span>
          <span>{{ score }}</span>
        </li>
      </ul>
      <AnswerSources v-if="answer.citations.length" :citations="answer.citations" />
    </div>
    <AppDialog v-if="showsTrace" class="wide" :title="say.trace" @close="showsTrace = false">
      <TurnTrace :id="answer.turn" />
    </AppDialog>
  </div>
</template>

<style scoped>
.findings {
  width: 92%;
}

.summary {
  display: flex;
  flex-wrap: wrap;
  align-items: center;
  justify-content: flex-end;
  gap: 0 8px;
  margin: 2px 2px 0;
}

.link-button {
  min-height: 24px;
  color: var(--text-muted);
  font-size: 12px;
  font-weight: 400;
}

.thumb {
  display: flex;
  align-items: center;
  gap: 3px;
}

.down {
  transform: rotate(180deg);
}

.passages {
  max-width: 440px;
  margin: 2px 0 0 auto;
  padding: 8px 12px;
  border-radius: 12px;
  background: var(--surface-sunken);
  font-size: 13px;
}

li {
  display: flex;
  justify-content: space-between;
  gap: 12px;
  font-variant-numeric: tabular-nums;
}
</style>
