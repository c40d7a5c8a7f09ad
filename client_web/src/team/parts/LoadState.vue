<script setup lang="ts" generic="T">
import { words } from "../../text/words";
import { problemOf, type Loaded } from "../requests";
import EmptyState from "./EmptyState.vue";

/** Shows its slot once there is data, and until then a spinner or what went wrong. */
defineProps<{ loaded: Loaded<T> }>();
</script>

<template>
  <slot v-if="loaded.data !== null" :data="loaded.data" />
  <div v-else-if="loaded.busy" class="waiting">
    <span class="spinner" role="status" :aria-label="words.loading" />
  </div>
  <EmptyState v-else icon="alert" role="alert" :title="problemOf(loaded.error)">
    <template #action>
      <button class="button plain small" @click="loaded.reload()">{{ words.tryAgain }}</button>
    </template>
  </EmptyState>
</template>
