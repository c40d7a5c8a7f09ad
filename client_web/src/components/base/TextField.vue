<script setup lang="ts">
import { useId, useTemplateRef } from "vue";

/** Other attributes go to the input. The slot is for a button beside it. */
defineOptions({ inheritAttrs: false });
defineProps<{ label: string; help?: string }>();
const value = defineModel<string>({ required: true });

const id = useId();
defineExpose({ input: useTemplateRef<HTMLInputElement>("input") });
</script>

<template>
  <div>
    <label :for="id">{{ label }}</label>
    <div class="line">
      <input
        :id="id"
        ref="input"
        v-model="value"
        class="field"
        autocomplete="off"
        autocapitalize="off"
        spellcheck="false"
        :aria-describedby="help && `${id}-help`"
        v-bind="$attrs"
      />
      <slot />
    </div>
    <p v-if="help" :id="`${id}-help`" class="help" aria-live="polite">{{ help }}</p>
  </div>
</template>

<style scoped>
label {
  display: block;
  margin-bottom: 5px;
  font-size: 13px;
  font-weight: 600;
}

.line {
  display: flex;
  gap: 8px;
}

.help {
  margin-top: 5px;
  color: var(--text-muted);
  font-size: 12.5px;
}
</style>
