<script setup lang="ts">
import { shallowRef } from "vue";
import { HttpError } from "../../protocol/http";
import { cutTo } from "../../text/content";
import { api } from "../api";
import EntryPicker from "../knowledge/EntryPicker.vue";
import type { Passage } from "../knowledge/types";
import FormDialog from "../parts/FormDialog.vue";
import { toast } from "../toast";
import { pathOf } from "./chats";
import type { ChatName, DeskMessage } from "./types";
import { deskWords as say } from "./words";

const { name, message } = defineProps<{ name: ChatName; message: DeskMessage }>();
defineEmits<{ close: [] }>();

const entry = shallowRef<Passage | null>(null);
const asked = cutTo(message.content.searchableContent, 500);

async function teach(): Promise<void> {
  if (!entry.value) throw new HttpError(404, "");
  await api.post(`${pathOf(name)}/teach`, { message: message.id, entry: entry.value.id });
  toast(say.value.teach.taught);
}

const explain = ({ status }: HttpError) =>
  ({ 400: say.value.teach.noQuestion, 404: say.value.teach.choose })[status];
</script>

<template>
  <FormDialog
    wide
    :title="say.teach.title"
    :verb="say.teach.verb"
    :act="teach"
    :explain="explain"
    @close="$emit('close')"
  >
    <blockquote dir="auto">{{ asked }}</blockquote>
    <p class="aside">{{ say.teach.help }}</p>
    <EntryPicker v-model="entry" :bot="name.bot" :query="asked" />
  </FormDialog>
</template>

<style scoped>
blockquote {
  margin: 0;
  padding-inline-start: 12px;
  border-inline-start: 3px solid var(--line-strong);
}
</style>
