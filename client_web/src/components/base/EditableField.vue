<script setup lang="ts">
import { computed, ref, watch } from "vue";
import { useAction } from "../../composables/useAction";
import { MAX_NAME_LENGTH } from "../../protocol/types";
import { words } from "../../text/words";
import FailureNote from "./FailureNote.vue";
import TextField from "./TextField.vue";

/** A name that is saved by itself. */
const { value, optional, save } = defineProps<{
  label: string;
  value: string;
  optional?: boolean;
  save: (value: string) => Promise<boolean>;
}>();

const edited = ref(value);
const savedAs = ref<string | null>(null);
const text = computed(() => edited.value.trim());
const canSave = computed(() => text.value !== value && (optional || text.value !== ""));
const action = useAction();
watch(
  () => value,
  (now, before) => (edited.value = text.value === before ? now : edited.value),
);

async function submit(): Promise<void> {
  const wanted = text.value;
  if (canSave.value && (await action.run(() => save(wanted)))) savedAs.value = wanted;
}
</script>

<template>
  <form class="stack" @submit.prevent="submit">
    <TextField v-model="edited" :label="label" :maxlength="MAX_NAME_LENGTH" :required="!optional">
      <button class="button plain" :aria-disabled="!canSave" aria-live="polite">
        {{ savedAs === text ? words.saved : words.save }}
      </button>
    </TextField>
    <FailureNote v-if="action.failed" />
  </form>
</template>
