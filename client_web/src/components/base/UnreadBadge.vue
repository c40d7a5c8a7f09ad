<script setup lang="ts">
import { countLabel } from "../../text/content";
import { words } from "../../text/words";

defineProps<{ count: number; label?: (count: string) => string }>();
</script>

<template>
  <span
    v-if="count"
    class="unread"
    role="img"
    :aria-label="(label ?? words.unread)(countLabel(count))"
  >
    {{ countLabel(count) }}
  </span>
</template>

<style scoped>
.unread {
  flex: none;
  min-width: 19px;
  padding: 0 5px;
  border-radius: 10px;
  background: var(--accent);
  color: var(--on-accent);
  font-size: 11px;
  font-weight: 700;
  line-height: 19px;
  text-align: center;
}
</style>
