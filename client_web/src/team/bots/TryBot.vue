<script setup lang="ts">
import { ref, useTemplateRef } from "vue";
import FailureNote from "../../components/base/FailureNote.vue";
import IconButton from "../../components/base/IconButton.vue";
import AnswerSources from "../../components/messages/AnswerSources.vue";
import MarkdownText from "../../components/messages/MarkdownText.vue";
import ScrollingLog from "../../components/messages/ScrollingLog.vue";
import WaitingDots from "../../components/messages/WaitingDots.vue";
import { language } from "../../stores/preferences";
import { words } from "../../text/words";
import type { BotView } from "./profile";
import { useTrial } from "./useTrial";
import { botWords as say } from "./words";

const { bot } = defineProps<{ bot: BotView }>();
const trial = useTrial(bot.id);
const typed = ref("");
const log = useTemplateRef<{ scrollToEnd: () => void }>("log");
const input = useTemplateRef<HTMLElement>("input");

function ask(question: string): void {
  if (trial.busy || !question.trim()) return;
  typed.value = "";
  input.value?.focus();
  log.value?.scrollToEnd();
  void trial.ask(question);
}
</script>

<template>
  <section class="panel" :aria-label="say.try">
    <header>
      <div>
        <h2>{{ say.try }}</h2>
        <p class="aside">{{ say.tryAbout }}</p>
      </div>
      <IconButton icon="refresh" :label="say.startOver" @click="trial.startOver" />
    </header>
    <ScrollingLog ref="log" :busy="trial.busy"
      ><div class="log">
        <p class="said greeting" dir="auto">{{ bot.greeting[language] }}</p>
        <template v-if="!trial.rounds.length">
          <button
            v-for="question in bot.suggestions[language]"
            :key="question"
            class="suggestion"
            @click="ask(question)"
          >
            {{ question }}
          </button>
        </template>
        <template v-for="(round, at) in trial.rounds" :key="at">
          <p class="said own" dir="auto">{{ round.question }}</p>
          <div v-if="round.answer" class="said"><MarkdownText :source="round.answer" /></div>
          <div v-else-if="trial.busy && !round.problem" class="said"><WaitingDots /></div>
          <AnswerSources v-if="round.citations.length" :citations="round.citations" />
          <FailureNote v-if="round.problem">{{ round.problem }}</FailureNote>
        </template>
      </div></ScrollingLog
    >
    <form class="buttons" @submit.prevent="ask(typed)">
      <input
        ref="input"
        v-model="typed"
        class="field"
        maxlength="8000"
        dir="auto"
        :aria-label="say.ask"
        :placeholder="say.ask"
      />
      <button class="button" :aria-busy="trial.busy">{{ words.send }}</button>
    </form>
  </section>
</template>

<style scoped>
.panel {
  grid-template-rows: auto minmax(0, 1fr) auto;
  gap: 10px;
}

header {
  display: flex;
  align-items: start;
  justify-content: space-between;
}

.log {
  display: flex;
  flex-direction: column;
  align-items: start;
  gap: 8px;

  font-size: 14px;
}

.log > * {
  max-width: 92%;
}

.said {
  padding: 8px 12px;
  border-radius: 14px;
  background: var(--bubble);
}

.greeting {
  white-space: pre-wrap;
}

.said.own {
  align-self: end;
  background: var(--accent);
  color: var(--on-accent);
}

.suggestion {
  padding: 6px 12px;
  border: 1px solid var(--line-strong);
  border-radius: 14px;
  color: var(--accent-text);
  text-align: start;
  outline-offset: -2px;
}
</style>
