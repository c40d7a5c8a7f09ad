<script setup lang="ts">
import { ref } from "vue";
import { momentLabel } from "../../text/time";
import { api } from "../api";
import { shownName } from "../names";
import DataTable from "../parts/DataTable.vue";
import EmptyState from "../parts/EmptyState.vue";
import LoadState from "../parts/LoadState.vue";
import SearchBox from "../parts/SearchBox.vue";
import { useLoad } from "../requests";
import type { Customer } from "./types";
import { privacyWords as say } from "./words";

const text = ref("");
const found = useLoad(async () => {
  if (!text.value) return [];
  return (await api.get<{ customers: Customer[] }>("customers", { text: text.value })).customers;
}, [text]);
</script>

<template>
  <section class="panel">
    <h2>{{ say.customerData }}</h2>
    <p class="aside">{{ say.findHelp }}</p>
    <SearchBox v-model="text" :label="say.find" maxlength="500" />
    <LoadState v-if="text" v-slot="{ data }" :loaded="found">
      <DataTable v-if="data.length" :label="say.find">
        <thead>
          <tr>
            <th>{{ say.customer }}</th>
            <th>{{ say.contact }}</th>
            <th>{{ say.lastActive }}</th>
          </tr>
        </thead>
        <tbody>
          <tr v-for="each in data" :key="each.id">
            <td class="text">
              <div class="toolbar">
                <RouterLink :to="`/privacy/${encodeURIComponent(each.id)}`">
                  {{ shownName(each.name || each.id) }}
                </RouterLink>
                <span class="tag muted">{{ say.kinds[each.kind] }}</span>
              </div>
              <p v-if="each.name" class="aside">{{ each.id }}</p>
            </td>
            <td class="text">{{ each.contacts.join(" · ") || "–" }}</td>
            <td class="fit">{{ each.activeAt ? momentLabel(each.activeAt) : "–" }}</td>
          </tr>
        </tbody>
      </DataTable>
      <EmptyState v-else-if="!found.busy" icon="search" :title="say.nobody" />
    </LoadState>
  </section>
</template>

<style scoped>
a {
  color: var(--accent-text);
  font-weight: 600;
}
</style>
