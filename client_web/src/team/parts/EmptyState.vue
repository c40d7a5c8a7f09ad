<script setup lang="ts">
import AppIcon from "../../components/base/AppIcon.vue";
import type { IconName } from "../../components/base/icons";

defineProps<{ icon: IconName; title: string }>();
</script>

<template>
  <div class="empty">
    <span class="mark"><AppIcon :name="icon" :size="24" /></span>
    <p class="title">{{ title }}</p>
    <p v-if="$slots.default" class="aside"><slot /></p>
    <slot name="action" />
  </div>
</template>

<style scoped>
.empty {
  display: grid;
  justify-items: center;
  gap: 8px;
  max-width: 440px;
  margin: 0 auto;
  padding: 44px 16px;
  text-align: center;
  text-wrap: balance;
  overflow-wrap: anywhere;
}

.mark {
  display: grid;
  place-items: center;
  width: 48px;
  height: 48px;
  border-radius: 14px;
  background: var(--selected);
  color: var(--accent-text);
}

.title {
  font-weight: 600;
}
</style>
