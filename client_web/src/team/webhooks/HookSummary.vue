<script setup lang="ts">
import { computed } from "vue";
import type { Webhook } from "./types";
import { hookWords as say } from "./words";

const { hook } = defineProps<{ hook: Webhook }>();
const parts = computed(() => [
  say.value.formats[hook.format],
  ...(hook.format === "json"
    ? hook.events.map((subject) => say.value.subjects[subject])
    : [say.value.waiting]),
]);
</script>

<template>
  <div class="aside">
    <p>{{ parts.join(" · ") }}</p>
    <p class="address">{{ hook.shownUrl }}</p>
  </div>
</template>

<style scoped>
.address {
  font-family: var(--font-mono);
  font-size: 12.5px;
}
</style>
