<script setup lang="ts" generic="Item">
import { useIntersectionObserver } from "@vueuse/core";
import { computed, ref, useTemplateRef, watch } from "vue";

const STEP = 40;

/** Draws more of its items as its end comes into view, and always the one at `reach`. */
const { items, reach = 0 } = defineProps<{
  items: Item[];
  keyOf: (item: Item) => string;
  reach?: number;
}>();

const count = ref(reach + STEP);
const drawn = computed(() => items.slice(0, count.value));

watch(
  () => reach,
  () => (count.value = Math.max(count.value, reach + 1)),
);
useIntersectionObserver(useTemplateRef<HTMLElement>("end"), (changes) => {
  if (changes.at(-1)?.isIntersecting) count.value += STEP;
});
</script>

<template>
  <ul class="rows">
    <li v-for="item in drawn" :key="keyOf(item)"><slot :item="item" /></li>
    <!-- A new one each time, since one that stays in view is not reported again. -->
    <li v-if="count < items.length" ref="end" :key="count" class="end" aria-hidden="true" />
  </ul>
</template>

<style scoped>
li {
  display: flex;
  align-items: center;
  gap: 6px;
}

/* It lies behind the last rows, so that the next are there before the reader is. */
.end {
  height: 400px;
  margin-top: -400px;
  visibility: hidden;
}
</style>
