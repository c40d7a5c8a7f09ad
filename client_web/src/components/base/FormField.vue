<script setup lang="ts">
import { useId } from "vue";

/** Labels a control of any kind: `<FormField v-slot="field"><select v-bind="field" />`. */
defineProps<{ label: string; help?: string; helpLive?: "polite" }>();
const id = useId();
</script>

<template>
  <div>
    <label :for="id">{{ label }}</label>
    <slot v-bind="{ id, class: 'field', 'aria-describedby': help && `${id}-help` }" />
    <p v-if="help" :id="`${id}-help`" class="help" :aria-live="helpLive">{{ help }}</p>
  </div>
</template>

<style scoped>
label {
  display: block;
  margin-bottom: 5px;
  font-size: 13px;
  font-weight: 600;
}

.help {
  margin-top: 5px;
  color: var(--text-muted);
  font-size: 12.5px;
}
</style>
