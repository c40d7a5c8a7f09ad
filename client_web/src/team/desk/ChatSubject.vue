<script setup lang="ts">
import { useLoad } from "../requests";
import { nameOf, questionsIn } from "./chats";
import type { DeskChat } from "./types";

/** What a waiting customer came about. Their last message is often only "转人工". */
const { chat } = defineProps<{ chat: DeskChat; otherwise: string }>();
const asked = useLoad(() => questionsIn(nameOf(chat)), [() => JSON.stringify(chat.last)]);
</script>

<template>
  <span>{{ asked.data?.[0] ?? otherwise }}</span>
</template>
