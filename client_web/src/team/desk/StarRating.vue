<script setup lang="ts">
import AppIcon from "../../components/base/AppIcon.vue";
import { deskWords as say } from "./words";

defineProps<{ stars: number }>();
</script>

<template>
  <span class="stars" role="img" :aria-label="say.stars(stars)" :title="say.stars(stars)">
    <AppIcon
      v-for="place in 5"
      :key="place"
      name="star"
      :size="15"
      :class="{ lit: place <= stars }"
    />
  </span>
</template>

<style scoped>
.stars {
  display: inline-flex;
  color: var(--line-strong);
  vertical-align: -2px;
}

.stars .lit {
  color: #dd8d00;
  fill: currentcolor;
}
</style>
