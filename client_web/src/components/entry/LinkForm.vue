<script setup lang="ts">
import { ref } from "vue";
import { useEntryForm } from "../../composables/useEntryForm";
import { MAX_NAME_LENGTH } from "../../protocol/types";
import type { Account } from "../../stores/account";
import { words } from "../../text/words";
import FailureNote from "../base/FailureNote.vue";
import TextField from "../base/TextField.vue";
import NewPassword from "./NewPassword.vue";

/** `userId` is null if the link creates the admin. */
const { account, link, userId } = defineProps<{
  account: Account;
  link: string;
  userId: string | null;
}>();

const chosenId = ref(userId ?? "");
const name = ref("");
const password = ref("");
const { busy, problem, attempt } = useEntryForm(
  (status) => ({ 404: words.value.linkDead })[status],
);

async function use(): Promise<void> {
  const admin = { userId: chosenId.value.trim(), displayName: name.value.trim() || undefined };
  const request = { link, password: password.value, ...(userId === null && admin) };
  await account.signIn(await account.server.useLink(request));
  const role = account.config.value?.role;
  if (userId === null) location.replace("console#/setup");
  else if (role === "admin") location.replace("console");
  else if (role === "staff") location.replace("desk");
}
</script>

<template>
  <form class="stack" @submit.prevent="attempt(use)">
    <TextField
      v-model="chosenId"
      :label="words.userId"
      :help="userId === null ? words.entry.userIdHelp : undefined"
      :readonly="userId !== null"
      autocomplete="username"
      required
    />
    <TextField
      v-if="userId === null"
      v-model="name"
      :label="words.people.name"
      :maxlength="MAX_NAME_LENGTH"
      autocomplete="name"
    />
    <NewPassword v-model="password" />
    <FailureNote v-if="problem">{{ problem }}</FailureNote>
    <button class="button" :aria-busy="busy">
      {{ userId === null ? words.entry.adminAction : words.entry.resetAction }}
    </button>
  </form>
</template>
