<script setup lang="ts">
import type { PublicConfig } from "../protocol/http";
import { words } from "../text/words";
import AppIcon from "./base/AppIcon.vue";

defineProps<{ role: PublicConfig["role"] }>();
</script>

<template>
  <div v-if="role === 'staff' || role === 'admin'" class="links">
    <a class="row" href="desk"><AppIcon name="headset" :size="18" />{{ words.team.desk }}</a>
    <a v-if="role === 'admin'" class="row" href="console">
      <AppIcon name="sliders" :size="18" />{{ words.team.console }}
    </a>
  </div>
</template>

<style scoped>
.links {
  padding: 6px 14px;
}

a {
  color: var(--accent-text);
  font-size: 14px;
  font-weight: 600;
  text-decoration: none;
}
</style>
