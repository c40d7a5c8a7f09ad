<script setup lang="ts">
import { computed, ref, watch } from "vue";
import { api } from "../../api";
import { figure } from "../../figures";
import LoadState from "../../parts/LoadState.vue";
import PageSteps from "../../parts/PageSteps.vue";
import { useLoad } from "../../requests";
import { readable } from "../format";
import { reasonText } from "../reasons";
import type { Job, Outcome } from "../types";
import { importWords as say } from "./words";

interface Result {
  source: string;
  status: Outcome;
  chunks?: number;
  reason?: string;
  notes?: string[];
  conflicts?: unknown[];
}

const LIMIT = 10;
const TROUBLES: Outcome[] = ["failed", "incomplete"];
const TONES: Partial<Record<Outcome, string>> = {
  added: "good",
  replaced: "good",
  failed: "bad",
  incomplete: "warning",
};

const { job } = defineProps<{ job: Job }>();
const all = computed(() => Object.values(job.counts).reduce((sum, count) => sum + count, 0));
const chosen = ref<Outcome | "" | null>(null);
// In a long list, a failure would be hidden among what went well.
const status = computed({
  get: () =>
    chosen.value ?? (all.value > LIMIT ? TROUBLES.find((each) => job.counts[each]) : "") ?? "",
  set: (outcome: Outcome | "") => (chosen.value = outcome),
});
const total = computed(() => (status.value ? (job.counts[status.value] ?? 0) : all.value));
const offset = ref(0);
watch(status, () => (offset.value = 0));

const results = useLoad(() => {
  const query = { status: status.value, offset: offset.value, limit: LIMIT };
  return api.get<{ results: Result[] }>(`knowledge/jobs/${job.id}/results`, query);
}, [status, offset, () => Math.min(total.value, offset.value + LIMIT)]);
</script>

<template>
  <LoadState v-slot="{ data }" :loaded="results">
    <ul class="rows">
      <li v-for="(result, at) in data.results" :key="at">
        <span class="tag" :class="TONES[result.status] ?? 'muted'">
          {{ say.outcomes[result.status] }}
        </span>
        <div>
          <span class="name">{{ readable(result.source) }}</span>
          <span v-if="result.chunks" class="aside">{{ say.pieces(result.chunks) }}</span>
          <p v-if="result.reason" class="aside" :class="result.status">
            {{ reasonText(result.reason) }}
          </p>
          <p v-for="note in result.notes" :key="note" class="aside note">{{ reasonText(note) }}</p>
          <p v-if="result.conflicts?.length" class="aside note">{{ say.conflicts }}</p>
        </div>
      </li>
    </ul>
    <div v-if="all > LIMIT" class="toolbar">
      <select v-model="status" class="field small" :aria-label="say.show">
        <option value="">{{ say.all }} ({{ figure(all) }})</option>
        <option v-for="(count, outcome) in job.counts" :key="outcome" :value="outcome">
          {{ say.outcomes[outcome] }} ({{ figure(count ?? 0) }})
        </option>
      </select>
      <PageSteps v-model="offset" :total="total" :limit="LIMIT" />
    </div>
  </LoadState>
</template>

<style scoped>
ul {
  grid-template-columns: auto minmax(0, 1fr);
  gap: 8px 10px;
  padding-top: 10px;
  border-top: 1px solid var(--line);
  font-size: 14px;
}

li {
  display: grid;
  grid-column: 1 / -1;
  grid-template-columns: subgrid;
  align-items: baseline;
}

.tag {
  text-align: center;
}

.name {
  margin-inline-end: 8px;
}

.failed {
  color: var(--danger);
}

.note {
  color: var(--warning);
}

.toolbar {
  justify-content: space-between;
}
</style>
