<script setup lang="ts">
import { reactive, ref } from "vue";
import type { Login } from "../protocol/types";
import type { Problem } from "../stores/account";
import { words } from "../text/words";

const FIELDS = ["userId", "clientId", "token"] as const;

const { submit } = defineProps<{ problem?: Problem; submit: (login: Login) => Promise<void> }>();
const login = reactive<Login>({ userId: "", clientId: "", token: "" });
const busy = ref(false);

async function signIn(): Promise<void> {
  if (busy.value) return;
  busy.value = true;
  await submit({ ...login });
  busy.value = false;
}
</script>

<template>
  <form @submit.prevent="signIn">
    <p class="help">{{ words.signInHelp }} <code class="command">POST /api/logins</code></p>
    <label v-for="field in FIELDS" :key="field">
      <span>{{ words[field] }}</span>
      <input
        v-model.trim="login[field]"
        class="field"
        :name="field"
        required
        autocomplete="off"
        autocapitalize="off"
        spellcheck="false"
      />
    </label>
    <p v-if="problem && !busy" class="problem" role="alert">{{ words.problem[problem] }}</p>
    <button class="button">{{ busy ? words.signingIn : words.signIn }}</button>
  </form>
</template>

<style scoped>
form {
  display: grid;
  gap: 14px;
}

.help {
  color: var(--text-muted);
  font-size: 14px;
  text-align: center;
}

label span {
  display: block;
  margin-bottom: 5px;
  font-size: 13px;
  font-weight: 600;
}

.problem {
  padding: 9px 12px;
  border-radius: 10px;
  background: var(--danger-surface);
  color: var(--danger);
  font-size: 14px;
}

.button {
  margin-top: 4px;
}
</style>
