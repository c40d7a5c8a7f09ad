<script setup lang="ts">
import AppDialog from "../../components/base/AppDialog.vue";
import FailureNote from "../../components/base/FailureNote.vue";
import type { HttpError } from "../../protocol/http";
import { words } from "../../text/words";
import { useTask } from "../requests";

/** A form, or a question to confirm. It closes once `act` has worked. */
const { act, explain } = defineProps<{
  title: string;
  act: () => Promise<unknown>;
  explain?: (error: HttpError) => string | undefined;
  verb?: string;
  danger?: boolean;
  wide?: boolean;
}>();
const emit = defineEmits<{ close: [] }>();
const task = useTask((error) => explain?.(error));

async function submit(): Promise<void> {
  if (await task.run(act)) emit("close");
}
</script>

<template>
  <AppDialog :title="title" :class="{ wide }" @close="emit('close')">
    <form class="stack" @submit.prevent="submit">
      <slot />
      <FailureNote v-if="task.problem">{{ task.problem }}</FailureNote>
      <div class="buttons">
        <button type="button" class="button quiet" @click="emit('close')">
          {{ words.cancel }}
        </button>
        <button class="button" :class="{ danger }" :aria-busy="task.busy">
          {{ verb ?? words.save }}
        </button>
      </div>
    </form>
  </AppDialog>
</template>
