<script setup lang="ts">
import { ref } from "vue";
import FormField from "../../components/base/FormField.vue";
import type { HttpError } from "../../protocol/http";
import FormDialog from "../parts/FormDialog.vue";
import { entryWords as say } from "./entryWords";
import FilledText from "./FilledText.vue";
import { linesOf } from "./format";
import type { Faq } from "./types";

/** It calls no route itself, so staff can use it too. Its slot is shown above the fields. */
const props = defineProps<{
  save: (entry: Faq) => Promise<unknown>;
  question?: string;
  answer?: string;
  similar?: string[];
  title?: string;
  verb?: string;
  explain?: (error: HttpError) => string | undefined;
}>();
const emit = defineEmits<{ close: [] }>();

const typed = ref({
  question: props.question ?? "",
  answer: props.answer ?? "",
  similar: props.similar?.join("\n") ?? "",
});
const submit = () => props.save({ ...typed.value, similar: linesOf(typed.value.similar) });
</script>

<template>
  <FormDialog
    wide
    :title="title ?? say.newFaq"
    :verb="verb"
    :act="submit"
    :explain="explain"
    @close="emit('close')"
  >
    <slot />
    <FormField v-slot="field" :label="say.question">
      <FilledText
        v-bind="field"
        v-model="typed.question"
        rows="1"
        maxlength="2000"
        :autofocus="!question || !!answer"
      />
    </FormField>
    <FormField v-slot="field" :label="say.answer" :help="say.answerHelp">
      <FilledText
        v-bind="field"
        v-model="typed.answer"
        rows="6"
        :autofocus="!!question && !answer"
      />
    </FormField>
    <FormField v-slot="field" :label="say.similar" :help="say.similarHelp">
      <textarea v-bind="field" v-model="typed.similar" rows="3" dir="auto" />
    </FormField>
  </FormDialog>
</template>
