<script setup lang="ts">
import { ICONS, type IconName } from "./icons";

const { name, size = 20 } = defineProps<{ name: IconName; size?: number }>();
</script>

<template>
  <svg :width="size" :height="size" viewBox="0 0 24 24" aria-hidden="true">
    <path :d="ICONS[name]" />
  </svg>
</template>

<style scoped>
svg {
  flex: none;
  fill: none;
  stroke: currentcolor;
  stroke-width: 1.8;
  stroke-linecap: round;
  stroke-linejoin: round;
}
</style>
