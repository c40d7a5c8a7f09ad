<script setup lang="ts">
import { shallowRef } from "vue";
import { api } from "../api";
import FaqDialog from "../knowledge/FaqDialog.vue";
import type { Faq } from "../knowledge/types";
import { toast } from "../toast";
import { pathOf, questionsIn } from "./chats";
import type { ChatName, DeskMessage } from "./types";
import { deskWords as say } from "./words";

const { name, reply } = defineProps<{ name: ChatName; reply: DeskMessage }>();
defineEmits<{ close: [] }>();

const questions = shallowRef<string[] | null>(null);
// Without them the question can still be typed.
questionsIn(name, reply.id).then(
  (found) => (questions.value = found),
  () => (questions.value = []),
);

async function save(entry: Faq): Promise<void> {
  await api.post(`${pathOf(name)}/faq`, entry);
  toast(say.value.faq.added);
}
</script>

<template>
  <FaqDialog
    v-if="questions"
    :title="say.faq.title"
    :question="questions[0]"
    :answer="reply.content.searchableContent"
    :save="save"
    @close="$emit('close')"
  >
    <p class="caution">{{ say.faq.caution }}</p>
    <details v-if="questions.length > 1" class="aside">
      <summary>{{ say.faq.otherQuestions }}</summary>
      <ul>
        <li v-for="question in questions.slice(1)" :key="question" dir="auto">{{ question }}</li>
      </ul>
    </details>
  </FaqDialog>
</template>

<style scoped>
ul {
  margin: 4px 0 0;
}
</style>
