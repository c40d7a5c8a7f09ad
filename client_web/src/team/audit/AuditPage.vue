<script setup lang="ts">
import { computed, reactive } from "vue";
import AppIcon from "../../components/base/AppIcon.vue";
import FailureNote from "../../components/base/FailureNote.vue";
import { locale } from "../../text/words";
import { api } from "../api";
import EmptyState from "../parts/EmptyState.vue";
import LoadState from "../parts/LoadState.vue";
import PageSteps from "../parts/PageSteps.vue";
import ScreenFrame from "../parts/ScreenFrame.vue";
import SearchBox from "../parts/SearchBox.vue";
import { useLoad, usePaged, useTask } from "../requests";
import { teamWords } from "../words";
import { actionName } from "./actions";
import AuditTable, { type AuditEntry } from "./AuditTable.vue";
import { auditWords } from "./words";

const UNFILTERED = { contains: "", action: "", firstDay: "", lastDay: "" };
const filters = reactive({ ...UNFILTERED });
const isFiltered = computed(() => Object.values(filters).some(Boolean));

/** A day as the browser's own clock has it. A year half typed lies before 1970. */
function timeOf(day: string, hour: number): number | null {
  return day ? Math.max(new Date(`${day}T00:00`).setHours(hour), 0) : null;
}

const query = computed(() => ({
  contains: filters.contains.slice(0, 200),
  action: filters.action,
  since: timeOf(filters.firstDay, 0),
  until: timeOf(filters.lastDay, 24),
}));

const { loaded, offset, limit } = usePaged(
  50,
  (page) => api.get<{ entries: AuditEntry[]; total: number }>("audit", { ...query.value, ...page }),
  [query],
);
const known = useLoad(() => api.get<{ actions: string[] }>("audit/actions"));
const actions = computed(() =>
  [...(known.data?.actions ?? [])].sort((one, other) =>
    actionName(one).localeCompare(actionName(other), locale.value),
  ),
);
const exporting = useTask();
const exportCsv = () => exporting.run(() => api.download("audit/export", query.value));
</script>

<template>
  <ScreenFrame :lead="auditWords.lead">
    <template #actions>
      <button class="button plain small" :aria-busy="exporting.busy" @click="exportCsv">
        <AppIcon name="download" :size="16" />{{ teamWords.exportCsv }}
      </button>
    </template>
    <FailureNote v-if="exporting.problem">{{ exporting.problem }}</FailureNote>
    <div class="toolbar">
      <SearchBox v-model="filters.contains" :label="auditWords.search" />
      <select v-model="filters.action" class="field small" :aria-label="auditWords.action">
        <option value="">{{ auditWords.anyAction }}</option>
        <option v-for="action in actions" :key="action" :value="action">
          {{ actionName(action) }}
        </option>
      </select>
      <div class="toolbar">
        <label class="toolbar aside">
          {{ auditWords.from }}
          <input v-model="filters.firstDay" type="date" class="field small" max="9999-12-31" />
        </label>
        <label class="toolbar aside">
          {{ auditWords.to }}
          <input v-model="filters.lastDay" type="date" class="field small" max="9999-12-31" />
        </label>
      </div>
    </div>
    <LoadState v-slot="{ data }" :loaded="loaded">
      <template v-if="data.entries.length">
        <AuditTable :entries="data.entries" />
        <PageSteps v-model="offset" :total="data.total" :limit="limit" />
      </template>
      <EmptyState v-else-if="isFiltered" icon="search" :title="auditWords.noMatch">
        <template #action>
          <button class="button plain small" @click="Object.assign(filters, UNFILTERED)">
            {{ auditWords.clear }}
          </button>
        </template>
      </EmptyState>
      <EmptyState v-else icon="list" :title="auditWords.none" />
    </LoadState>
  </ScreenFrame>
</template>
