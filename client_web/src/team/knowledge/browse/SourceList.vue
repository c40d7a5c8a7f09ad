<script setup lang="ts">
import { ref, shallowRef } from "vue";
import AppIcon from "../../../components/base/AppIcon.vue";
import IconButton from "../../../components/base/IconButton.vue";
import { momentLabel } from "../../../text/time";
import { api } from "../../api";
import { figure } from "../../figures";
import ActionsHeading from "../../parts/ActionsHeading.vue";
import DataTable from "../../parts/DataTable.vue";
import EmptyState from "../../parts/EmptyState.vue";
import FormDialog from "../../parts/FormDialog.vue";
import LoadState from "../../parts/LoadState.vue";
import PageSteps from "../../parts/PageSteps.vue";
import SearchBox from "../../parts/SearchBox.vue";
import { toast } from "../../toast";
import { teamWords } from "../../words";
import { ADDED, knowledgeWords as say, sourceName } from "../words";
import { changed, useKnowledgePage } from "./changes";

interface Source {
  source: string;
  chunks: number;
  updatedAt: number;
}

const { bot } = defineProps<{ bot: string }>();
const contains = ref("");
const { loaded, offset, limit } = useKnowledgePage(
  20,
  (page) => {
    const query = { bot, contains: contains.value, ...page };
    return api.get<{ sources: Source[]; total: number }>("knowledge/sources", query);
  },
  [contains],
);
const doomed = shallowRef<Source | null>(null);
const isPage = (source: string) => /^https?:/.test(source);
const iconOf = (source: string) => (isPage(source) ? "globe" : source === ADDED ? "edit" : "file");

async function remove(): Promise<void> {
  await api.delete("knowledge/sources", { bot, source: doomed.value?.source });
  changed();
  toast(say.value.removed);
}
</script>

<template>
  <div v-if="contains || loaded.data?.total" class="toolbar">
    <SearchBox v-model="contains" :label="say.findSource" />
  </div>
  <LoadState v-slot="{ data }" :loaded="loaded">
    <DataTable v-if="data.total" :label="say.tabs.sources">
      <thead>
        <tr>
          <th>{{ say.source }}</th>
          <th class="number">{{ say.pieces }}</th>
          <th class="roomy">{{ say.updated }}</th>
          <ActionsHeading />
        </tr>
      </thead>
      <tbody>
        <tr v-for="each in data.sources" :key="each.source">
          <td class="name">
            <RouterLink :to="{ path: '/knowledge/entries', query: { source: each.source } }">
              <AppIcon :name="iconOf(each.source)" :size="18" />{{ sourceName(each.source) }}
            </RouterLink>
          </td>
          <td class="number">{{ figure(each.chunks) }}</td>
          <td class="fit aside roomy">{{ momentLabel(each.updatedAt) }}</td>
          <td class="fit last">
            <!-- The manual would be back at the next start. -->
            <span v-if="each.source.startsWith('manual:')" class="tag muted">{{ say.manual }}</span>
            <IconButton
              v-else
              icon="trash"
              :label="say.removeNamed(sourceName(each.source))"
              @click="doomed = each"
            />
          </td>
        </tr>
      </tbody>
    </DataTable>
    <EmptyState v-else-if="contains" icon="search" :title="say.noMatch">
      {{ say.noMatchHint }}
    </EmptyState>
    <EmptyState v-else icon="book" :title="say.noSources">{{ say.noSourcesHint }}</EmptyState>
    <PageSteps v-model="offset" :total="data.total" :limit="limit" />
  </LoadState>
  <FormDialog
    v-if="doomed"
    danger
    :title="say.removeSource"
    :verb="teamWords.remove"
    :act="remove"
    @close="doomed = null"
  >
    <p>{{ say.removeSourceWarning(sourceName(doomed.source), doomed.chunks) }}</p>
    <p v-if="isPage(doomed.source)" class="aside">{{ say.pageStaysOut }}</p>
  </FormDialog>
</template>

<style scoped>
.name a {
  display: flex;
  align-items: center;
  gap: 8px;
  color: var(--accent-text);
  text-decoration: none;
  overflow-wrap: anywhere;
}

.name a:hover {
  text-decoration: underline;
}

td.last {
  padding-block: 3px;
}
</style>
