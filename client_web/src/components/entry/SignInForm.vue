<script setup lang="ts">
import { computed, ref, watch } from "vue";
import type { Account } from "../../stores/account";
import { Saved } from "../../stores/saved";
import { words } from "../../text/words";
import FailureNote from "../base/FailureNote.vue";
import SegmentedSwitch from "../base/SegmentedSwitch.vue";
import CodeForm from "./CodeForm.vue";
import PasswordForm from "./PasswordForm.vue";
import TokenForm from "./TokenForm.vue";

type Method = "code" | "password" | "token";

defineProps<{ account: Account; revoked?: boolean }>();

const lastMethod = new Saved<Method>("sign-in-method");
const method = ref(lastMethod.read() ?? "code");
watch(method, (chosen) => lastMethod.write(chosen));

const options = computed((): { key: Method; label: string }[] => [
  { key: "code", label: words.value.entry.withCode },
  { key: "password", label: words.value.entry.withPassword },
  { key: "token", label: words.value.entry.token },
]);
</script>

<template>
  <div class="stack">
    <FailureNote v-if="revoked">{{ words.entry.revoked }}</FailureNote>
    <SegmentedSwitch v-model="method" :options="options" />
    <CodeForm v-if="method === 'code'" :account="account" />
    <PasswordForm v-else-if="method === 'password'" :account="account" />
    <TokenForm v-else :account="account" />
  </div>
</template>
