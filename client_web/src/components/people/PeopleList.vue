<script setup lang="ts">
import type { Peer } from "../../stores/peers";
import PersonRow from "./PersonRow.vue";

/** The slot follows each person's row. */
defineProps<{ people: Peer[] }>();
defineEmits<{ profile: [userId: string] }>();
</script>

<template>
  <ul class="rows">
    <li v-for="peer in people" :key="peer.id">
      <button class="row" @click="$emit('profile', peer.id)"><PersonRow :peer="peer" /></button>
      <slot :peer="peer" />
    </li>
  </ul>
</template>

<style scoped>
li {
  display: flex;
  align-items: center;
  gap: 6px;
}
</style>
