<script setup lang="ts">
import { mergeProps, useTemplateRef } from "vue";
import FormField from "./FormField.vue";

/** Other attributes go to the input. The slot is for a button beside it. */
defineOptions({ inheritAttrs: false });
defineProps<{ label: string; help?: string }>();
const value = defineModel<string>({ required: true });

defineExpose({ input: useTemplateRef<HTMLInputElement>("input") });
</script>

<template>
  <FormField v-slot="field" :label="label" :help="help" help-live="polite">
    <div class="line">
      <input
        ref="input"
        v-model="value"
        autocomplete="off"
        autocapitalize="off"
        spellcheck="false"
        v-bind="mergeProps(field, $attrs)"
      />
      <slot />
    </div>
  </FormField>
</template>

<style scoped>
.line {
  display: flex;
  gap: 8px;
}
</style>
