<script setup lang="ts" generic="Name extends string">
import { figure } from "../figures";

defineProps<{
  names: readonly Name[];
  labels: Record<Name, string>;
  counts: Record<Name, number>;
}>();
</script>

<template>
  <dl>
    <div v-for="name in names" :key="name">
      <dt class="aside">{{ labels[name] }}</dt>
      <dd>{{ figure(counts[name]) }}</dd>
    </div>
  </dl>
</template>

<style scoped>
dl {
  display: grid;
  grid-template-columns: repeat(auto-fit, minmax(max(130px, 22%), 1fr));
  gap: 8px;
  margin: 0;
}

div {
  padding: 10px 12px;
  border-radius: 10px;
  background: var(--surface-sunken);
}

dd {
  margin: 0;
  font-size: 20px;
  font-variant-numeric: tabular-nums;
  font-weight: 600;
}
</style>
