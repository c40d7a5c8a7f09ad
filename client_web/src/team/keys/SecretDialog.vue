<script setup lang="ts">
import AppDialog from "../../components/base/AppDialog.vue";
import CopyField from "../parts/CopyField.vue";
import { session } from "../session";
import { keyWords } from "./words";

const { secret } = defineProps<{ secret: string }>();
const emit = defineEmits<{ close: [] }>();
const example = `curl ${new URL("ask", session.server.base).href} \\
  -H "Authorization: Bearer ${secret}" \\
  -d '{"question": "Hello"}'`;
</script>

<template>
  <AppDialog :title="keyWords.copyNow" class="wide" @close="emit('close')">
    <p>{{ keyWords.shownOnce }}</p>
    <CopyField :label="keyWords.key" :text="secret" />
    <h3>{{ keyWords.tryIt }}</h3>
    <CopyField :label="keyWords.tryIt" :text="example" />
    <div class="buttons">
      <button class="button" @click="emit('close')">{{ keyWords.done }}</button>
    </div>
  </AppDialog>
</template>
