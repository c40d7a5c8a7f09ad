<script setup lang="ts">
import { useTemplateRef, watchPostEffect } from "vue";
import { entryWords } from "./entryWords";

/** A text area that must hold more than spaces, which `required` alone lets through. */
const text = defineModel<string>({ required: true });
const area = useTemplateRef<HTMLTextAreaElement>("area");
watchPostEffect(() =>
  area.value?.setCustomValidity(/^\s+$/.test(text.value) ? entryWords.value.blank : ""),
);
</script>

<template>
  <textarea ref="area" v-model="text" required dir="auto" />
</template>
