<script setup lang="ts">
import { ref, useTemplateRef, watchEffect } from "vue";
import TextField from "../../components/base/TextField.vue";
import { MIN_PASSWORD_LENGTH } from "../../protocol/types";
import { words } from "../../text/words";
import { api } from "../api";
import FormDialog from "../parts/FormDialog.vue";
import { toast } from "../toast";
import { userWords as say } from "./words";

defineProps<{ userId: string }>();

const current = ref("");
const chosen = ref("");
const repeated = ref("");
const repeating = useTemplateRef<HTMLElement>("repeating");

watchEffect(() => {
  const problem = chosen.value === repeated.value ? "" : words.value.entry.mismatch;
  repeating.value?.querySelector("input")?.setCustomValidity(problem);
});

async function change(): Promise<void> {
  await api.put("me/password", { current: current.value, new: chosen.value });
  toast(say.value.password.changed);
}
</script>

<template>
  <FormDialog
    :title="say.password.change"
    :act="change"
    :explain="({ status }) => (status === 403 ? say.password.wrong : undefined)"
  >
    <!-- Tells a password manager which entry to update. -->
    <input :value="userId" autocomplete="username" hidden />
    <TextField
      v-model="current"
      type="password"
      :label="say.password.current"
      :help="say.password.currentHelp"
      autocomplete="current-password"
      autofocus
      required
    />
    <TextField
      v-model="chosen"
      type="password"
      :label="words.entry.newPassword"
      :help="words.entry.newPasswordHelp(MIN_PASSWORD_LENGTH)"
      :minlength="MIN_PASSWORD_LENGTH"
      autocomplete="new-password"
      required
    />
    <div ref="repeating">
      <TextField
        v-model="repeated"
        type="password"
        :label="words.entry.repeatPassword"
        autocomplete="new-password"
        required
      />
    </div>
    <p class="aside">{{ say.password.effect }}</p>
  </FormDialog>
</template>
