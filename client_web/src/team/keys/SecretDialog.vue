<script setup lang="ts">
import AppDialog from "../../components/base/AppDialog.vue";
import CopyField from "../parts/CopyField.vue";
import { session } from "../session";
import type { MadeKey } from "./types";
import { keyWords } from "./words";

const { made } = defineProps<{ made: MadeKey }>();
const emit = defineEmits<{ close: [] }>();
const { secret, key } = made;
const asks = key.scope !== "monitor";
const example = [
  `curl ${new URL(asks ? "ask" : "metrics", session.server.base).href}`,
  `-H "Authorization: Bearer ${secret}"`,
  ...(asks ? [`-d '{"question": "Hello"}'`] : []),
].join(" \\\n  ");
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
