<script setup lang="ts">
import { ref, watch } from "vue";
import FailureNote from "../../components/base/FailureNote.vue";
import { daysIn, isRange, PRESETS, today } from "./days";
import { overviewWords as say } from "./overviewWords";

/** A number of days up to today, or two days with an underscore between. */
const range = defineModel<string>({ required: true });
const typed = ref(daysIn(range.value));
const joined = () => `${typed.value.first}_${typed.value.last}`;

watch(range, (chosen) => (typed.value = daysIn(chosen)));

function choose(event: Event): void {
  range.value = (event.target as HTMLSelectElement).value || joined();
}

function apply(): void {
  if (isRange(typed.value)) range.value = joined();
}
</script>

<template>
  <select
    class="field small"
    :aria-label="say.range"
    :value="range.includes('_') ? '' : range"
    @change="choose"
  >
    <option v-for="days in PRESETS" :key="days" :value="days">{{ say.lastDays(days) }}</option>
    <option value="">{{ say.custom }}</option>
  </select>
  <template v-if="range.includes('_')">
    <input
      v-for="end in ['first', 'last'] as const"
      :key="end"
      v-model="typed[end]"
      type="date"
      class="field small"
      :aria-label="say[end]"
      :max="today()"
      @change="apply"
    />
    <FailureNote v-if="!isRange(typed)">{{ say.badRange }}</FailureNote>
  </template>
</template>
