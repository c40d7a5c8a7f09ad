<script setup lang="ts">
import { words } from "../../text/words";
import { botName, bots } from "../chosenBot";
import { turnWords } from "./turnWords";

/** Empty for all bots. */
const bot = defineModel<string>({ required: true });
</script>

<template>
  <select v-model="bot" class="field small" :aria-label="words.bot">
    <option value="">{{ turnWords.allBots }}</option>
    <option v-for="{ id } in bots" :key="id" :value="id">{{ botName(id) }}</option>
  </select>
</template>
