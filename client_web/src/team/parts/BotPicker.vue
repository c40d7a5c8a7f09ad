<script setup lang="ts">
import { words } from "../../text/words";
import { botName, bots, chosenBot } from "../chosenBot";
</script>

<template>
  <select v-model="chosenBot" class="field small" :aria-label="words.bot">
    <option v-for="{ id } in bots" :key="id" :value="id">{{ botName(id) }}</option>
  </select>
</template>
