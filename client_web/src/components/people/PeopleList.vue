<script setup lang="ts">
import type { Peer } from "../../stores/peers";
import LongList from "../base/LongList.vue";
import PersonRow from "./PersonRow.vue";

/** The slot follows each person's row. */
defineProps<{ people: Peer[] }>();
defineEmits<{ profile: [userId: string] }>();
</script>

<template>
  <LongList v-slot="{ item: peer }" :items="people" :key-of="({ id }) => id">
    <button class="row" @click="$emit('profile', peer.id)"><PersonRow :peer="peer" /></button>
    <slot :peer="peer" />
  </LongList>
</template>
