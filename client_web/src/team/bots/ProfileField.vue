<script setup lang="ts">
import { useId } from "vue";
import type { Field } from "./profile";
import { botWords as say } from "./words";

/** Names one setting, of one control or one for each language, and offers its default. */
defineProps<{ field: Field; isOwn: boolean }>();
const emit = defineEmits<{ reset: [] }>();
const id = useId();
</script>

<template>
  <div class="setting">
    <label :for="id">{{ say.labels[field] }}</label>
    <slot v-bind="{ id, class: 'field', 'aria-describedby': `${id}-help` }" />
    <p :id="`${id}-help`" class="help">{{ say.helps[field] }}</p>
    <button
      v-if="isOwn"
      type="button"
      :aria-label="say.resetNamed(say.labels[field])"
      @click="emit('reset')"
    >
      {{ say.reset }}
    </button>
  </div>
</template>

<style scoped>
.setting {
  display: grid;
  grid-template-columns: minmax(0, 1fr) auto;
  align-content: start;
  gap: 5px 8px;
}

.setting > :deep(:not(label, button)) {
  grid-column: 1 / -1;
}

label {
  font-size: 13px;
  font-weight: 600;
}

button {
  grid-area: 1 / 2;
  color: var(--accent-text);
  font-size: 12.5px;
}

.help {
  color: var(--text-muted);
  font-size: 12.5px;
}

.help:empty {
  display: none;
}
</style>
