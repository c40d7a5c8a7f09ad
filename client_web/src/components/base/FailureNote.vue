<script setup lang="ts">
import { words } from "../../text/words";
</script>

<template>
  <p class="failure-note" role="alert">
    <slot>{{ words.failed }}</slot>
  </p>
</template>

<style scoped>
.failure-note {
  padding: 9px 12px;
  border-radius: 10px;
  background: var(--danger-surface);
  color: var(--danger);
  font-size: 14px;
  overflow-wrap: anywhere;
}
</style>
