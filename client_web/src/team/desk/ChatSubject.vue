<script setup lang="ts">
import { useElementVisibility } from "@vueuse/core";
import { useTemplateRef } from "vue";
import { useLoad } from "../requests";
import { nameOf, questionsIn } from "./chats";
import type { DeskChat } from "./types";

/** What a waiting customer came about. Their last message is often only "转人工". */
const { chat } = defineProps<{ chat: DeskChat; otherwise: string }>();
// Each costs a request, so a long list asks only for the rows that come into view.
const isSeen = useElementVisibility(useTemplateRef<HTMLElement>("line"), { once: true });
const asked = useLoad(
  async () => (isSeen.value ? questionsIn(nameOf(chat)) : []),
  [isSeen, () => JSON.stringify(chat.last)],
);
</script>

<template>
  <span ref="line">{{ asked.data?.[0] ?? otherwise }}</span>
</template>
