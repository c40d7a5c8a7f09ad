<script setup lang="ts">
import { ref } from "vue";
import TextField from "../../components/base/TextField.vue";
import NewPassword from "../../components/entry/NewPassword.vue";
import { api } from "../api";
import FormDialog from "../parts/FormDialog.vue";
import { toast } from "../toast";
import { userWords as say } from "./words";

defineProps<{ userId: string }>();

const current = ref("");
const chosen = ref("");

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
    <NewPassword v-model="chosen" />
    <p class="aside">{{ say.password.effect }}</p>
  </FormDialog>
</template>
