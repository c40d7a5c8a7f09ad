<script setup lang="ts">
import { ref } from "vue";
import { useEntryForm } from "../../composables/useEntryForm";
import type { Account } from "../../stores/account";
import { words } from "../../text/words";
import FailureNote from "../base/FailureNote.vue";
import TextField from "../base/TextField.vue";

const { account } = defineProps<{ account: Pick<Account, "server" | "signIn"> }>();

const name = ref("");
const password = ref("");
const { busy, problem, attempt } = useEntryForm(
  (status) => ({ 401: words.value.entry.wrongPassword })[status],
);

async function signIn(): Promise<void> {
  await account.signIn(await account.server.signInWithPassword(name.value.trim(), password.value));
}
</script>

<template>
  <form class="stack" @submit.prevent="attempt(signIn)">
    <TextField v-model="name" :label="words.entry.account" autocomplete="username" required />
    <TextField
      v-model="password"
      type="password"
      :label="words.entry.password"
      :help="words.entry.passwordHelp"
      autocomplete="current-password"
      required
    />
    <FailureNote v-if="problem">{{ problem }}</FailureNote>
    <button class="button" :aria-busy="busy">{{ words.signIn }}</button>
  </form>
</template>
