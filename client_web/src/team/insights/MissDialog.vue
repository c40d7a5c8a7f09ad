<script setup lang="ts">
import { ref } from "vue";
import FormField from "../../components/base/FormField.vue";
import { HttpError } from "../../protocol/http";
import { api } from "../api";
import EntryPicker from "../knowledge/EntryPicker.vue";
import { entryWords } from "../knowledge/entryWords";
import FilledText from "../knowledge/FilledText.vue";
import type { Passage } from "../knowledge/types";
import FormDialog from "../parts/FormDialog.vue";
import { toast } from "../toast";
import { missWords as say } from "./missWords";
import type { MissGroup } from "./types";

// Five digits or an e-mail address are likely one customer's own.
const PERSONAL = /\s*(?:#?\d{5,}|[\w.+-]+@[\w.-]+)/g;
const DONE = { answer: "answered", link: "linked", dismiss: "dismissed" } as const;

const { what, group, bot, revision } = defineProps<{
  what: "answer" | "link" | "dismiss";
  group: MissGroup;
  bot: string;
  revision: number;
}>();
const emit = defineEmits<{ gone: [] }>();

const plain = group.examples.filter(({ text }) => !text.match(PERSONAL));
const question = ref((plain[0] ?? group.examples[0]).text.replace(PERSONAL, ""));
const answer = ref("");
const entry = ref<Passage | null>(null);
// Grouping makes wrong joins, and a ticked wording is then answered as a sure match.
const keep = ref(plain.slice(0, 1).map(({ id }) => id));

async function act(): Promise<void> {
  const more = {
    answer: { keep: keep.value, question: question.value, answer: answer.value },
    link: { keep: keep.value, entry: entry.value?.id },
    dismiss: {},
  }[what];
  if (what === "link" && !(entry.value && keep.value.length))
    throw new HttpError(0, say.value.pickOne);
  await api.post(`unanswered/${what}`, { bot, wordings: group.wordings, revision, ...more });
  toast(say.value[DONE[what]]);
  emit("gone");
}

function explain({ status, message }: HttpError): string | undefined {
  if (status === 409) emit("gone");
  if (status === 404 && what === "link") return say.value.entryGone;
  return { 0: message, 409: say.value.alreadyGone }[status];
}
</script>

<template>
  <FormDialog
    :wide="what !== 'dismiss'"
    :title="say[`${what}Title`]"
    :verb="what === 'dismiss' ? say.dismiss : say[`${what}Verb`]"
    :act="act"
    :explain="explain"
  >
    <template v-if="what === 'dismiss'">
      <p dir="auto">{{ group.examples[0].text }}</p>
      <p class="aside">{{ say.dismissHelp }}</p>
    </template>
    <template v-else>
      <EntryPicker v-if="what === 'link'" v-model="entry" :bot="bot" :query="question" />
      <template v-else>
        <FormField v-slot="field" :label="entryWords.question" :help="say.questionHelp">
          <FilledText v-bind="field" v-model="question" rows="2" maxlength="2000" />
        </FormField>
        <FormField v-slot="field" :label="entryWords.answer" :help="entryWords.answerHelp">
          <FilledText v-bind="field" v-model="answer" rows="5" maxlength="20000" autofocus />
        </FormField>
      </template>
      <fieldset>
        <legend>{{ what === "link" ? say.asMatches : say.asSimilar }}</legend>
        <p class="aside">{{ say.wordingsHelp }}</p>
        <label v-for="{ id, text } in group.examples" :key="id" class="check">
          <input v-model="keep" type="checkbox" :value="id" /><span dir="auto">{{ text }}</span>
        </label>
      </fieldset>
    </template>
  </FormDialog>
</template>

<style scoped>
fieldset {
  display: grid;
  gap: 7px;
}
</style>
