<script setup lang="ts">
import { useTemplateRef } from "vue";

/** The slot holds the button, and gets `choose` to call when it is pressed. */
defineProps<{ accept?: string; multiple?: boolean }>();
const emit = defineEmits<{ files: [files: File[]] }>();
const input = useTemplateRef<HTMLInputElement>("input");

function onChange(): void {
  if (!input.value) return;
  emit("files", [...(input.value.files ?? [])]);
  // Otherwise choosing the same file again would raise no event.
  input.value.value = "";
}
</script>

<template>
  <slot :choose="() => input?.click()" />
  <input ref="input" type="file" hidden :accept="accept" :multiple="multiple" @change="onChange" />
</template>
