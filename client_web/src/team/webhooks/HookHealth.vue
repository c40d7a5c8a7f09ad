<script setup lang="ts">
import { computed } from "vue";
import { figure } from "../figures";
import type { Webhook } from "./types";
import { hookWords as say } from "./words";

const { hook } = defineProps<{ hook: Webhook }>();
const health = computed(() => {
  if (!hook.isOn) return "off";
  if (!hook.latest) return "untried";
  return hook.latest.problem ? "bad" : "good";
});
</script>

<template>
  <span class="toolbar">
    <span class="tag" :class="health === 'good' || health === 'bad' ? health : 'muted'">
      {{ say.health[health] }}
    </span>
    <span v-if="hook.pending" class="tag warning">
      {{ say.backlog(figure(hook.pending)) }}
    </span>
    <span v-if="hook.failed" class="tag muted">
      {{ say.gaveUp(figure(hook.failed)) }}
    </span>
  </span>
</template>
