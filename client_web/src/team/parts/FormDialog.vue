<script setup lang="ts">
import { onMounted, ref, useTemplateRef } from "vue";
import AppDialog from "../../components/base/AppDialog.vue";
import FailureNote from "../../components/base/FailureNote.vue";
import type { HttpError } from "../../protocol/http";
import { words } from "../../text/words";
import { useTask } from "../requests";
import { teamWords } from "../words";

/** A form, or a question to confirm. It closes once `act` has worked. */
const { act, explain, danger } = defineProps<{
  title: string;
  act: () => Promise<unknown>;
  explain?: (error: HttpError) => string | undefined;
  verb?: string;
  danger?: boolean;
  wide?: boolean;
}>();
const emit = defineEmits<{ close: [] }>();
const task = useTask((error) => explain?.(error));
const writing = ref<"none" | "unsaved" | "warned">("none");

// The browser would start on the cross. A question that destroys something starts on Cancel.
const form = useTemplateRef<HTMLElement>("form");
onMounted(() => {
  if (form.value?.contains(document.activeElement)) return;
  const first = `input, textarea, select, .foot .button${danger ? "" : ":not(.quiet)"}`;
  form.value?.querySelector<HTMLElement>(first)?.focus();
});

async function submit(): Promise<void> {
  if (writing.value === "warned") writing.value = "unsaved";
  if (await task.run(act)) emit("close");
}

function noteWriting({ target }: Event): void {
  if (target instanceof HTMLTextAreaElement) writing.value = "unsaved";
}

/** A stray Esc, or a click beside the dialog, must not throw a long text away. */
function leave(event?: Event): void {
  if (writing.value === "unsaved") {
    event?.preventDefault();
    writing.value = "warned";
  } else emit("close");
}
</script>

<template>
  <AppDialog :title="title" :class="{ wide }" @cancel.self="leave" @close="leave()">
    <form ref="form" class="stack" @submit.prevent="submit" @input="noteWriting">
      <slot />
      <div class="stack foot">
        <FailureNote v-if="task.problem">{{ task.problem }}</FailureNote>
        <FailureNote v-if="writing === 'warned'">{{ teamWords.unsaved }}</FailureNote>
        <div class="buttons">
          <button type="button" class="button quiet" @click="emit('close')">
            {{ words.cancel }}
          </button>
          <button class="button" :class="{ danger }" :aria-busy="task.busy">
            {{ verb ?? words.save }}
          </button>
        </div>
      </div>
    </form>
  </AppDialog>
</template>

<style scoped>
/* In a form that scrolls, its buttons and what went wrong stay in view. */
.foot {
  position: sticky;
  bottom: -20px;
  gap: 10px;
  margin: -8px -4px -20px;
  padding: 8px 4px 20px;
  background: var(--surface-raised);
}

form :deep(:is(input, textarea, select, summary)) {
  scroll-margin-bottom: 80px;
}
</style>
