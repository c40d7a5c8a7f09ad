<script setup lang="ts">
import { chosenBot } from "../chosenBot";
import BotPicker from "../parts/BotPicker.vue";
import ScreenFrame from "../parts/ScreenFrame.vue";
import WidgetPanels from "./WidgetPanels.vue";
import { widgetWords as own } from "./words";
</script>

<template>
  <ScreenFrame :lead="own.lead">
    <template #actions><BotPicker /></template>
    <WidgetPanels :key="chosenBot" :bot="chosenBot" />
  </ScreenFrame>
</template>
