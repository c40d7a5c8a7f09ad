<script setup lang="ts">
import BotList from "./BotList.vue";
import BotSettings from "./BotSettings.vue";

defineProps<{ id?: string }>();
</script>

<template>
  <BotSettings v-if="id" :id="id" :key="id" />
  <BotList v-else />
</template>
