<script setup lang="ts">
import { computed, ref, useTemplateRef } from "vue";
import { useEntryForm } from "../../composables/useEntryForm";
import { useResendLock } from "../../composables/useResendLock";
import type { Account } from "../../stores/account";
import { words } from "../../text/words";
import FailureNote from "../base/FailureNote.vue";
import TextField from "../base/TextField.vue";
import { isForInputMethod } from "../composer/inputMethod";

type Field = { input: HTMLInputElement | null };

const { account } = defineProps<{ account: Account }>();

const typed = ref("");
const code = ref("");
const address = computed(() => typed.value.trim());
const addressField = useTemplateRef<Field>("addressField");
const codeField = useTemplateRef<Field>("codeField");
const { secondsLeft, lock, release } = useResendLock(() => address.value);
const { busy, problem, attempt } = useEntryForm(
  (status) => ({ 400: words.value.entry.badAccount, 401: words.value.entry.wrongCode })[status],
);
const sentNote = computed(() => {
  const { codeSent, codeSentOpen } = words.value.entry;
  return account.config.value?.signUp ? codeSentOpen : codeSent;
});

async function sendCode(): Promise<void> {
  if (secondsLeft.value || !addressField.value?.input?.reportValidity()) return;
  const to = address.value;
  await attempt(async () => {
    await account.server.sendCode(to);
    lock(to);
    codeField.value?.input?.focus();
  });
}

/** Enter in the first box asks for a code, unless one has been typed. */
function onEnter(event: KeyboardEvent): void {
  if (code.value || isForInputMethod(event)) return;
  event.preventDefault();
  void sendCode();
}

async function signIn(): Promise<void> {
  const login = await account.server.signInWithCode(address.value, code.value.trim());
  release();
  await account.signIn(login);
}
</script>

<template>
  <form class="stack" @submit.prevent="attempt(signIn)">
    <TextField
      ref="addressField"
      v-model="typed"
      :label="words.entry.phoneOrEmail"
      autocomplete="username"
      required
      @keydown.enter="onEnter"
    />
    <TextField
      ref="codeField"
      v-model="code"
      :label="words.entry.code"
      :help="secondsLeft ? sentNote : undefined"
      autocomplete="one-time-code"
      inputmode="numeric"
      required
    >
      <button type="button" class="button plain" :aria-disabled="secondsLeft > 0" @click="sendCode">
        {{ secondsLeft ? words.entry.resendIn(secondsLeft) : words.entry.sendCode }}
      </button>
    </TextField>
    <FailureNote v-if="problem">{{ problem }}</FailureNote>
    <button class="button" :aria-busy="busy">{{ words.signIn }}</button>
  </form>
</template>
