<script setup lang="ts">
import { teamWords } from "../words";
</script>

<template>
  <th>
    <span class="visually-hidden">{{ teamWords.actions }}</span>
  </th>
</template>
