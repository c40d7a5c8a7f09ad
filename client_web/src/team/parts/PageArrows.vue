<script setup lang="ts">
import IconButton from "../../components/base/IconButton.vue";
import { teamWords } from "../words";

/** For a list of unknown length. With a total, use PageSteps. */
defineProps<{ hasPrevious: boolean; hasNext: boolean }>();
defineEmits<{ previous: []; next: [] }>();
</script>

<template>
  <div v-if="hasPrevious || hasNext" class="buttons">
    <slot />
    <IconButton
      icon="back"
      :label="teamWords.previous"
      :disabled="!hasPrevious"
      @click="$emit('previous')"
    />
    <IconButton
      icon="forward"
      :label="teamWords.next"
      :disabled="!hasNext"
      @click="$emit('next')"
    />
  </div>
</template>
