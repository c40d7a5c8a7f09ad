<script setup lang="ts">
import AppIcon from "./AppIcon.vue";
import type { IconName } from "./icons";

defineProps<{ label: string; icon?: IconName }>();
</script>

<template>
  <button type="button" class="icon-button" :aria-label="label" :title="label">
    <AppIcon v-if="icon" :name="icon" />
    <slot />
  </button>
</template>

<style scoped>
.icon-button {
  position: relative;
  display: grid;
  flex: none;
  place-items: center;
  width: 36px;
  height: 36px;
  border-radius: 9px;
  color: var(--text-muted);
  font-size: 14px;
  font-weight: 600;
  transition: background 0.12s;
}

.icon-button[aria-expanded="true"] {
  background: var(--selected);
  color: var(--accent-text);
}

@media (hover: hover) {
  .icon-button:hover {
    background: var(--hover);
    color: var(--text);
  }
}

@media (pointer: coarse) {
  .icon-button {
    width: 42px;
    height: 42px;
  }
}
</style>
