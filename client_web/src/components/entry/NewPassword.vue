<script setup lang="ts">
import { ref, useTemplateRef, watchEffect } from "vue";
import { MIN_PASSWORD_LENGTH } from "../../protocol/types";
import { words } from "../../text/words";
import TextField from "../base/TextField.vue";

/** Typed twice. Its form cannot be sent while the two differ. */
const password = defineModel<string>({ required: true });
const repeated = ref("");
const repeating = useTemplateRef<{ input: HTMLInputElement | null }>("repeating");

watchEffect(() => {
  const problem = password.value === repeated.value ? "" : words.value.entry.mismatch;
  repeating.value?.input?.setCustomValidity(problem);
});
</script>

<template>
  <TextField
    v-model="password"
    type="password"
    :label="words.entry.newPassword"
    :help="words.entry.newPasswordHelp(MIN_PASSWORD_LENGTH)"
    :minlength="MIN_PASSWORD_LENGTH"
    autocomplete="new-password"
    required
  />
  <TextField
    ref="repeating"
    v-model="repeated"
    type="password"
    :label="words.entry.repeatPassword"
    autocomplete="new-password"
    required
  />
</template>
