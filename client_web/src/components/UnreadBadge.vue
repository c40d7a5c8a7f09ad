<script setup lang="ts">
import { words } from "../text/words";

defineProps<{ count: number }>();
</script>

<template>
  <span v-if="count" class="unread" role="img" :aria-label="words.unread(count)">
    {{ count > 99 ? "99+" : count }}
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
