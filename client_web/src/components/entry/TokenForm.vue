<script setup lang="ts">
import { ref } from "vue";
import { useEntryForm } from "../../composables/useEntryForm";
import type { Account } from "../../stores/account";
import { words } from "../../text/words";
import FailureNote from "../base/FailureNote.vue";
import TextField from "../base/TextField.vue";

const { account } = defineProps<{ account: Account }>();

const token = ref("");
const { busy, problem, attempt } = useEntryForm((status) =>
  status === 401 || status === 404 ? words.value.entry.wrongToken : undefined,
);

async function signIn(): Promise<void> {
  await account.signIn(await account.server.signInWithToken(token.value.trim()));
}
</script>

<template>
  <form class="stack" @submit.prevent="attempt(signIn)">
    <TextField
      v-model="token"
      :label="words.entry.token"
      :help="words.entry.tokenHelp"
      autocomplete="off"
      pattern="\s*[!-~]+\s*"
      required
    />
    <FailureNote v-if="problem">{{ problem }}</FailureNote>
    <button class="button" :aria-busy="busy">{{ words.signIn }}</button>
  </form>
</template>
