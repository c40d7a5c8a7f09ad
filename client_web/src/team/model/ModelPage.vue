<script setup lang="ts">
import ScreenFrame from "../parts/ScreenFrame.vue";
import ModelSettings from "./ModelSettings.vue";
import { modelWords as say } from "./words";
</script>

<template>
  <ScreenFrame :lead="say.lead">
    <div class="panel"><ModelSettings /></div>
  </ScreenFrame>
</template>

<style scoped>
.panel {
  max-width: 760px;
}
</style>
