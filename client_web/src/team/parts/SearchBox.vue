<script setup lang="ts">
import { useTimeoutFn } from "@vueuse/core";
import { ref, watch } from "vue";

const PAUSE_MS = 250;

defineProps<{ label: string }>();
/** Follows what is typed, after a pause. */
const query = defineModel<string>({ required: true });
const typed = ref(query.value);
const pause = useTimeoutFn(() => (query.value = typed.value.trim()), PAUSE_MS, {
  immediate: false,
});

watch(typed, () => pause.start());
watch(query, (text) => {
  if (text !== typed.value.trim()) typed.value = text;
});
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
