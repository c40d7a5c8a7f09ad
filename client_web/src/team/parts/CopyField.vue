<script setup lang="ts">
import copy from "copy-text-to-clipboard";
import { ref, useTemplateRef, watch } from "vue";
import { teamWords } from "../words";

const { text } = defineProps<{ label: string; text: string }>();
const box = useTemplateRef("box");
const copied = ref(false);
watch(
  () => text,
  () => (copied.value = false),
);

// The browser's own clipboard API is missing over plain HTTP.
const copyText = () => (copied.value = copy(text, { target: box.value ?? undefined }));
</script>

<template>
  <div ref="box" class="copy" role="group" :aria-label="label">
    <code>{{ text }}</code>
    <button type="button" class="button plain small" aria-live="polite" @click="copyText">
      {{ copied ? teamWords.copied : teamWords.copy }}
    </button>
  </div>
</template>

<style scoped>
.copy {
  display: flex;
  align-items: center;
  gap: 12px;
  padding: 8px 8px 8px 12px;
  border: 1px solid var(--line);
  border-radius: 10px;
  background: var(--surface-sunken);
}

code {
  flex: 1;
  overflow-wrap: anywhere;
  white-space: pre-wrap;
  user-select: all;
}
</style>
