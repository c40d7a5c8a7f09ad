<script setup lang="ts">
import { ref } from "vue";
import { groupChat, MAX_NAME_LENGTH, type Conversation } from "../../protocol/types";
import type { Chat } from "../../stores/chat";
import { cutTo } from "../../text/content";
import { locale, words } from "../../text/words";
import TextField from "../base/TextField.vue";
import ChoosePeopleDialog from "./ChoosePeopleDialog.vue";

const NAMES_IN_DEFAULT = 3;

const { chat } = defineProps<{ chat: Chat }>();
const emit = defineEmits<{ close: []; created: [conversation: Conversation] }>();

const name = ref("");

function defaultName(userIds: string[]): string {
  const first = [chat.userId, ...userIds].slice(0, NAMES_IN_DEFAULT);
  const list = new Intl.ListFormat(locale.value, { style: "narrow" });
  const names = list.format(first.map((id) => chat.peers.user(id).publicName));
  return cutTo(names, MAX_NAME_LENGTH);
}

async function create(userIds: string[]): Promise<boolean> {
  const groupId = await chat.groups.create(name.value.trim() || defaultName(userIds), userIds);
  if (groupId) emit("created", groupChat(groupId));
  return groupId !== null;
}
</script>

<template>
  <ChoosePeopleDialog
    :chat="chat"
    :title="words.groups.new"
    :verb="words.groups.create"
    :except="[chat.userId]"
    :act="create"
    @close="emit('close')"
  >
    <TextField
      v-model="name"
      :label="words.groups.name"
      :maxlength="MAX_NAME_LENGTH"
      :placeholder="words.groups.optional"
      autofocus
    />
  </ChoosePeopleDialog>
</template>
