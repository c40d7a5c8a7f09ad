<script setup lang="ts">
import FailureNote from "../../../components/base/FailureNote.vue";
import { momentLabel } from "../../../text/time";
import { api } from "../../api";
import ActionsHeading from "../../parts/ActionsHeading.vue";
import DataTable from "../../parts/DataTable.vue";
import EmptyState from "../../parts/EmptyState.vue";
import LoadState from "../../parts/LoadState.vue";
import PageSteps from "../../parts/PageSteps.vue";
import { useTask } from "../../requests";
import { readable } from "../format";
import { knowledgeWords as say } from "../words";
import { useKnowledgePage } from "./changes";
import { setBlocked } from "./items";

interface Blocks {
  blocks: { id: string; title: string | null; blockedAt: number }[];
  total: number;
}

const { bot } = defineProps<{ bot: string }>();
const { loaded, offset, limit } = useKnowledgePage(20, (page) =>
  api.get<Blocks>("knowledge/blocks", { bot, ...page }),
);
const task = useTask();
</script>

<template>
  <FailureNote v-if="task.problem">{{ task.problem }}</FailureNote>
  <LoadState v-slot="{ data }" :loaded="loaded">
    <DataTable v-if="data.total" :label="say.tabs.blocked">
      <thead>
        <tr>
          <th>{{ say.entry }}</th>
          <th>{{ say.blockedAt }}</th>
          <ActionsHeading />
        </tr>
      </thead>
      <tbody>
        <tr v-for="{ id, title, blockedAt } in data.blocks" :key="id">
          <td class="text">
            {{ title ?? say.notStored }}
            <p class="aside">{{ readable(id) }}</p>
          </td>
          <td class="fit aside">{{ momentLabel(blockedAt) }}</td>
          <td class="fit">
            <button class="button plain small" @click="task.run(() => setBlocked(bot, id, false))">
              {{ say.unblock }}
            </button>
          </td>
        </tr>
      </tbody>
    </DataTable>
    <EmptyState v-else icon="remove" :title="say.noBlocks">{{ say.noBlocksHint }}</EmptyState>
    <PageSteps v-model="offset" :total="data.total" :limit="limit" />
  </LoadState>
</template>
