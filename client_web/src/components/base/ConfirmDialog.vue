<script setup lang="ts">
import { useAction } from "../../composables/useAction";
import { words } from "../../text/words";
import AppDialog from "./AppDialog.vue";
import FailureNote from "./FailureNote.vue";

const { act } = defineProps<{ verb: string; question: string; act: () => Promise<boolean> }>();
const emit = defineEmits<{ close: [] }>();
const action = useAction();

async function confirm(): Promise<void> {
  if (await action.run(act)) emit("close");
}
</script>

<template>
  <AppDialog :title="verb" @close="emit('close')">
    <p>{{ question }}</p>
    <FailureNote v-if="action.failed" />
    <div class="buttons">
      <button class="button quiet" autofocus @click="emit('close')">{{ words.cancel }}</button>
      <button class="button danger" :aria-busy="action.busy" @click="confirm">{{ verb }}</button>
    </div>
  </AppDialog>
</template>
