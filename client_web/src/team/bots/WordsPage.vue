<script setup lang="ts">
import { chosenBot } from "../chosenBot";
import BotPicker from "../parts/BotPicker.vue";
import ScreenFrame from "../parts/ScreenFrame.vue";
import WordList from "./WordList.vue";
import { botWords as say } from "./words";
</script>

<template>
  <ScreenFrame :lead="say.sensitive.lead">
    <template #actions><BotPicker /></template>
    <WordList :key="chosenBot" :bot="chosenBot" />
  </ScreenFrame>
</template>
