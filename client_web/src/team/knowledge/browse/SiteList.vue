<script setup lang="ts">
import { shallowRef } from "vue";
import FailureNote from "../../../components/base/FailureNote.vue";
import IconButton from "../../../components/base/IconButton.vue";
import { momentLabel } from "../../../text/time";
import { api } from "../../api";
import { figure } from "../../figures";
import ActionsHeading from "../../parts/ActionsHeading.vue";
import DataTable from "../../parts/DataTable.vue";
import EmptyState from "../../parts/EmptyState.vue";
import FormDialog from "../../parts/FormDialog.vue";
import LoadState from "../../parts/LoadState.vue";
import { useLoad, useTask } from "../../requests";
import { toast } from "../../toast";
import { teamWords } from "../../words";
import { readable } from "../format";
import { explain, reasonText } from "../reasons";
import type { Job } from "../types";
import { knowledgeWords as say } from "../words";
import { changed, changes } from "./changes";

interface Site {
  id: string;
  url: string;
  options: { depth: number };
  pages: number;
  syncedAt: number | null;
  nextSyncAt: number | null;
  problem: string;
}

const { bot } = defineProps<{ bot: string }>();
const emit = defineEmits<{ syncing: [job: Job] }>();
const loaded = useLoad(() => api.get<{ sites: Site[] }>("knowledge/sites", { bot }), [changes]);
const doomed = shallowRef<Site | null>(null);
const task = useTask(explain);

const sync = ({ id }: Site) =>
  task.run(async () => {
    emit("syncing", await api.post<Job>(`knowledge/sites/${id}/sync`));
    toast(say.value.syncing);
  });

async function remove({ id }: Site): Promise<void> {
  await api.delete(`knowledge/sites/${id}`);
  changed();
  toast(say.value.removed);
}
</script>

<template>
  <FailureNote v-if="task.problem">{{ task.problem }}</FailureNote>
  <LoadState v-slot="{ data }" :loaded="loaded">
    <DataTable v-if="data.sites.length" :label="say.tabs.sites">
      <thead>
        <tr>
          <th>{{ say.site }}</th>
          <th class="number roomy">{{ say.pages }}</th>
          <th class="roomy">{{ say.lastSync }}</th>
          <th class="roomy">{{ say.nextSync }}</th>
          <ActionsHeading />
        </tr>
      </thead>
      <tbody>
        <tr v-for="site in data.sites" :key="site.id">
          <td class="address">
            {{ readable(site.url) }}
            <span v-if="!site.options.depth" class="tag muted">{{ say.onePage }}</span>
            <p v-if="site.problem" class="problem">{{ reasonText(site.problem) }}</p>
          </td>
          <td class="number roomy">{{ figure(site.pages) }}</td>
          <td class="fit aside roomy">
            {{ site.syncedAt ? momentLabel(site.syncedAt) : say.notYet }}
          </td>
          <td class="fit aside roomy">
            {{ site.nextSyncAt ? momentLabel(site.nextSyncAt) : say.never }}
          </td>
          <td class="fit">
            <div class="buttons">
              <button class="button plain small" @click="sync(site)">{{ say.syncNow }}</button>
              <IconButton
                icon="trash"
                :label="say.removeNamed(readable(site.url))"
                @click="doomed = site"
              />
            </div>
          </td>
        </tr>
      </tbody>
    </DataTable>
    <EmptyState v-else icon="globe" :title="say.noSites">{{ say.noSitesHint }}</EmptyState>
  </LoadState>
  <FormDialog
    v-if="doomed"
    danger
    :title="say.removeSite"
    :verb="teamWords.remove"
    :act="remove.bind(null, doomed)"
    @close="doomed = null"
  >
    <p>{{ say.removeSiteWarning(readable(doomed.url), doomed.pages) }}</p>
  </FormDialog>
</template>

<style scoped>
.problem {
  color: var(--warning);
  font-size: 13px;
}

.address {
  overflow-wrap: anywhere;
}
</style>
