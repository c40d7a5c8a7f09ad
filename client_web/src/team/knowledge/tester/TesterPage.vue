<script setup lang="ts">
import { ref, shallowRef, useTemplateRef, watch } from "vue";
import { chosenBot } from "../../chosenBot";
import BotPicker from "../../parts/BotPicker.vue";
import EmptyState from "../../parts/EmptyState.vue";
import ScreenFrame from "../../parts/ScreenFrame.vue";
import EncoderStatus from "./EncoderStatus.vue";
import TestReport from "./TestReport.vue";
import { testerWords as say } from "./words";

/** All that the bot remembers. */
const ROUNDS = 3;

const typed = ref("");
const earlier = shallowRef<string[]>([]);
const asked = shallowRef<{ question: string; earlier: string[] } | null>(null);
const input = useTemplateRef<HTMLElement>("input");

function test(): void {
  const question = typed.value.trim();
  if (question) asked.value = { question, earlier: earlier.value };
}

function begin(after: string[]): void {
  earlier.value = after.slice(-ROUNDS);
  typed.value = "";
  asked.value = null;
  input.value?.focus();
}

watch(chosenBot, () => (asked.value = null));
</script>

<template>
  <ScreenFrame :lead="say.lead">
    <template #actions><BotPicker /></template>
    <form class="panel" @submit.prevent="test">
      <div v-if="earlier.length" class="toolbar">
        <span class="aside">{{ say.after }}</span>
        <q v-for="(question, at) in earlier" :key="at" class="truncate">{{ question }}</q>
        <button type="button" class="button quiet small" @click="begin([])">
          {{ say.startOver }}
        </button>
      </div>
      <div class="toolbar">
        <input
          ref="input"
          v-model="typed"
          class="field"
          dir="auto"
          maxlength="8000"
          required
          :aria-label="earlier.length ? say.followUp : say.question"
          :placeholder="earlier.length ? say.followUp : say.question"
        />
        <button class="button">{{ say.test }}</button>
        <button
          v-if="asked"
          type="button"
          class="button plain"
          @click="begin([...asked.earlier, asked.question])"
        >
          {{ say.askFollowUp }}
        </button>
      </div>
      <EncoderStatus :bot="chosenBot" />
    </form>
    <TestReport v-if="asked" :bot="chosenBot" :asked="asked" />
    <EmptyState v-else icon="search" :title="say.empty">{{ say.emptyHint }}</EmptyState>
  </ScreenFrame>
</template>

<style scoped>
form {
  gap: 10px;
}

input {
  flex: 1 1 260px;
  width: auto;
}

q {
  max-width: min(320px, 100%);
  padding: 3px 10px;
  border-radius: 10px;
  background: var(--bubble);
  font-size: 14px;
  quotes: none;
}
</style>
