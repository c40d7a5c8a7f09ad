<script setup lang="ts" generic="Key extends string">
defineProps<{ options: { key: Key; label: string }[] }>();
const chosen = defineModel<Key>({ required: true });
</script>

<template>
  <div class="switch" role="group">
    <button
      v-for="{ key, label } in options"
      :key="key"
      type="button"
      :aria-pressed="key === chosen"
      @click="chosen = key"
    >
      {{ label }}
      <slot :option="key" />
    </button>
  </div>
</template>

<style scoped>
.switch {
  display: flex;
  padding: 3px;
  border-radius: 11px;
  background: var(--hover);
}

button {
  display: flex;
  flex: 1;
  align-items: center;
  justify-content: center;
  gap: 6px;
  min-height: 34px;
  border-radius: 8px;
  color: var(--text-muted);
  font-size: 14px;
  font-weight: 600;
}

[aria-pressed="true"] {
  background: var(--surface);
  color: var(--text);
}
</style>
