<script setup lang="ts">
import { onBeforeUnmount, ref, watch } from "vue";

const PAUSE_MS = 250;

defineProps<{ label: string }>();
/** Follows what is typed, after a pause. */
const query = defineModel<string>({ required: true });
const typed = ref(query.value);
let timer: number | undefined;

watch(typed, (text) => {
  clearTimeout(timer);
  timer = window.setTimeout(() => (query.value = text.trim()), PAUSE_MS);
});
watch(query, (text) => {
  if (text !== typed.value.trim()) typed.value = text;
});
onBeforeUnmount(() => clearTimeout(timer));
</script>

<template>
  <input
    v-model="typed"
    type="search"
    class="field small"
    :aria-label="label"
    :placeholder="label"
  />
</template>
