<script setup lang="ts">
defineProps<{ warning?: boolean }>();
</script>

<template>
  <div class="note" :class="{ warning }">
    <p><slot /></p>
    <slot name="action" />
  </div>
</template>

<style scoped>
.note {
  display: flex;
  flex-wrap: wrap;
  align-items: center;
  gap: 6px 14px;
  padding: 11px 16px;
  border-radius: 12px;
  background: var(--selected);
  font-size: 14px;
}

.warning {
  background: var(--warning-surface);
  color: var(--warning);
}

p {
  flex: 1 1 260px;
}
</style>
