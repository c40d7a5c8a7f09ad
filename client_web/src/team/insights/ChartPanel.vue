<script setup lang="ts">
import { computed, ref, watch } from "vue";
import IconButton from "../../components/base/IconButton.vue";
import DataTable from "../parts/DataTable.vue";
import ChartPlot from "./ChartPlot.vue";
import type { Chart } from "./charts";
import { dayName } from "./days";
import { overviewWords as say } from "./overviewWords";
import type { Overview } from "./types";

const { overview } = defineProps<{ chart: Chart; overview: Overview }>();
const asTable = ref(false);
const pointed = ref<number | null>(null);
/** The legend gives its figures, or else those of the whole range. */
const day = computed(() => overview.days[pointed.value ?? -1]);
watch([asTable, () => overview.days.length], () => (pointed.value = null));
</script>

<template>
  <section class="panel" :aria-label="chart.title">
    <header>
      <h2>{{ chart.title }}</h2>
      <span class="aside">{{ day ? dayName(day.day, "short") : say.wholeRange }}</span>
      <IconButton
        :icon="asTable ? 'chart' : 'list'"
        :label="say.asTable(chart.title)"
        :aria-pressed="asTable"
        @click="asTable = !asTable"
      />
    </header>
    <dl>
      <div v-for="{ name, tone, read } in chart.series" :key="name" :class="`tone-${tone}`">
        <dt>{{ name }}</dt>
        <dd>{{ chart.format(read(day?.figures ?? overview.total)) }}</dd>
      </div>
    </dl>
    <DataTable v-if="asTable" :label="say.asTable(chart.title)">
      <thead>
        <tr>
          <th>{{ say.day }}</th>
          <th v-for="{ name } in chart.series" :key="name" class="number">{{ name }}</th>
        </tr>
      </thead>
      <tbody>
        <tr v-for="each in [...overview.days].reverse()" :key="each.day">
          <th scope="row" class="fit">{{ dayName(each.day) }}</th>
          <td v-for="{ name, read } in chart.series" :key="name" class="number">
            {{ chart.format(read(each.figures)) }}
          </td>
        </tr>
      </tbody>
    </DataTable>
    <ChartPlot v-else v-model="pointed" :chart="chart" :days="overview.days" />
    <p v-if="chart.note" class="aside">{{ chart.note }}</p>
  </section>
</template>

<style scoped>
.panel {
  gap: 10px;
  padding-top: 10px;
}

.panel :deep(.tone-blue) {
  --tone: light-dark(#3b5bdb, #748ffc);
}

.panel :deep(.tone-pale) {
  --tone: light-dark(#2f9fc0, #99e2f2);
}

.panel :deep(.tone-grey) {
  --tone: light-dark(#aab1c0, #636b7e);
}

.panel :deep(.tone-amber) {
  --tone: light-dark(#d9820b, #f0b045);
}

.panel :deep(.tone-rose) {
  --tone: light-dark(#ee8f7d, #f5b3a6);
}

.panel :deep(.tone-red) {
  --tone: light-dark(#c42b2b, #f06565);
}

header {
  display: flex;
  align-items: center;
  gap: 6px;
  margin-right: -8px;
}

h2 {
  flex: 1;
}

header .aside {
  white-space: nowrap;
}

dl {
  display: flex;
  flex-wrap: wrap;
  gap: 4px 16px;
  margin: -6px 0 0;
}

dt {
  color: var(--text-muted);
  font-size: 12.5px;
}

dt::before {
  content: "";
  display: inline-block;
  width: 9px;
  height: 9px;
  margin-right: 6px;
  border-radius: 3px;
  background: var(--tone);
}

dd {
  margin: 0 0 0 15px;
  font-size: 14px;
  font-variant-numeric: tabular-nums;
  font-weight: 600;
}

.table {
  max-height: 260px;
}

.table thead th {
  position: sticky;
  top: 0;
}

.table tbody th {
  font-weight: 400;
}
</style>
