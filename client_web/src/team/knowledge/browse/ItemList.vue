<script setup lang="ts">
import { ref, shallowRef } from "vue";
import AppIcon from "../../../components/base/AppIcon.vue";
import FailureNote from "../../../components/base/FailureNote.vue";
import { HttpError } from "../../../protocol/http";
import { api } from "../../api";
import EmptyState from "../../parts/EmptyState.vue";
import FormDialog from "../../parts/FormDialog.vue";
import LoadState from "../../parts/LoadState.vue";
import PageSteps from "../../parts/PageSteps.vue";
import SearchBox from "../../parts/SearchBox.vue";
import { useTask } from "../../requests";
import { toast } from "../../toast";
import { readable } from "../format";
import type { Item, Items } from "../types";
import { ADDED, knowledgeWords as say, sourceName } from "../words";
import { changed, useKnowledgePage } from "./changes";
import ItemDialog from "./ItemDialog.vue";
import ItemRow from "./ItemRow.vue";
import { setBlocked, targetOf } from "./items";

const MAX_MATCHES = 1000;

const { bot, source } = defineProps<{ bot: string; source: string }>();
const contains = ref("");
const { loaded, offset, limit } = useKnowledgePage<Items>(
  20,
  (page) =>
    api.get<Items>("knowledge/items", { bot, source, contains: contains.value, ...page }).catch(
      // A source goes with its last entry.
      (error: unknown) => {
        if (!(source && error instanceof HttpError && error.status === 404)) throw error;
        return { items: [], total: 0, blocked: [] };
      },
    ),
  [contains, () => source],
);
const open = shallowRef<{ to: "edit" | "delete" | "block"; item: Item } | null>(null);
const task = useTask();

function toggleBlock(item: Item, isBlocked: boolean): void {
  // A block is on the whole document, which is more than the passage in view.
  if (!isBlocked && !item.questions.length) open.value = { to: "block", item };
  else void task.run(() => setBlocked(bot, item.id, !isBlocked));
}

async function remove(item: Item): Promise<void> {
  await api.delete("knowledge/items", targetOf(bot, item)).finally(changed);
  toast(say.value.deleted);
}

const explainStale = ({ status }: HttpError) =>
  status === 400 || status === 404 ? say.value.deleteStale : undefined;
</script>

<template>
  <div class="toolbar">
    <SearchBox v-model="contains" :label="say.findEntry" maxlength="200" />
    <RouterLink
      v-if="source"
      class="button plain small only"
      to="/knowledge/entries"
      :title="say.allSources"
    >
      <span class="truncate">{{ sourceName(source) }}</span>
      <span class="visually-hidden">{{ say.allSources }}</span>
      <AppIcon name="close" :size="15" />
    </RouterLink>
    <span v-if="loaded.data?.total" class="aside" role="status">
      {{
        contains && loaded.data.total >= MAX_MATCHES
          ? say.firstMatches
          : say.count(loaded.data.total)
      }}
    </span>
  </div>
  <FailureNote v-if="task.problem">{{ task.problem }}</FailureNote>
  <LoadState v-slot="{ data }" :loaded="loaded">
    <ul v-if="data.total" :aria-label="say.tabs.entries" :aria-busy="loaded.busy">
      <ItemRow
        v-for="item in data.items"
        :key="`${item.source} ${item.id} ${item.passage}`"
        :item="item"
        :is-blocked="data.blocked.includes(item.id)"
        @edit="open = { to: 'edit', item }"
        @delete="open = { to: 'delete', item }"
        @block="toggleBlock(item, data.blocked.includes(item.id))"
      />
    </ul>
    <EmptyState v-else-if="contains" icon="search" :title="say.noMatch">
      {{ say.noMatchHint }}
    </EmptyState>
    <EmptyState v-else icon="book" :title="say.noSources">{{ say.noSourcesHint }}</EmptyState>
    <PageSteps v-model="offset" :total="data.total" :limit="limit" />
  </LoadState>

  <ItemDialog v-if="open?.to === 'edit'" :bot="bot" :item="open.item" @close="open = null" />
  <FormDialog
    v-else-if="open?.to === 'delete'"
    danger
    :title="say.deleteTitle"
    :verb="say.delete"
    :act="remove.bind(null, open.item)"
    :explain="explainStale"
    @close="open = null"
  >
    <strong>{{ open.item.title || open.item.text.slice(0, 80) }}</strong>
    <p>{{ open.item.source === ADDED ? say.deleteAdded : say.deleteImported }}</p>
  </FormDialog>
  <FormDialog
    v-else-if="open"
    :title="say.blockTitle"
    :verb="say.block"
    :act="setBlocked.bind(null, bot, open.item.id, true)"
    @close="open = null"
  >
    <p>{{ say.blockWarning(readable(open.item.id)) }}</p>
  </FormDialog>
</template>

<style scoped>
ul {
  margin: 0;
  padding: 0;
  border: 1px solid var(--line);
  border-radius: 12px;
  list-style: none;
}

ul[aria-busy="true"] {
  cursor: progress;
}

.only {
  position: relative;
  max-width: min(360px, 100%);
}
</style>
