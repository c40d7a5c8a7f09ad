<script setup lang="ts">
import { ref, useId, watch } from "vue";
import { api } from "../api";
import LoadState from "../parts/LoadState.vue";
import SearchBox from "../parts/SearchBox.vue";
import { useLoad } from "../requests";
import { entryWords as say } from "./entryWords";
import type { Passage } from "./types";

const SHOWN = 8;

/** Chooses one entry or document, inside a form. Staff may use it. */
const props = defineProps<{ bot: string; query?: string }>();
const picked = defineModel<Passage | null>({ required: true });
const wanted = ref(props.query ?? "");
const name = useId();

async function search(): Promise<Passage[]> {
  if (!wanted.value) return [];
  const body = { bot: props.bot, query: wanted.value, k: SHOWN };
  return (await api.post<{ results: Passage[] }>("search", body)).results;
}

const found = useLoad(search, [wanted, () => props.bot]);
// A choice that is no longer in view must not be saved.
watch(
  () => found.data,
  (results) => (picked.value = results?.find(({ id }) => id === picked.value?.id) ?? null),
);
</script>

<template>
  <div class="stack">
    <SearchBox v-model="wanted" class="search" :label="say.find" @keydown.enter.prevent />
    <LoadState v-slot="{ data }" :loaded="found">
      <div v-if="data.length" class="rows" role="radiogroup" :aria-label="say.found">
        <label v-for="entry in data" :key="entry.id" class="row">
          <input
            type="radio"
            required
            :name="name"
            :checked="entry.id === picked?.id"
            @change="picked = entry"
          />
          <span dir="auto">
            <strong class="truncate">{{ entry.title || entry.id }}</strong>
            <span class="aside truncate">{{ entry.text.slice(0, 200) }}</span>
          </span>
        </label>
      </div>
      <p v-else class="aside" role="status">{{ wanted ? say.nothingFound : say.typeToFind }}</p>
    </LoadState>
  </div>
</template>

<style scoped>
.stack .search {
  width: 100%;
}

.row:has(:checked) {
  background: var(--selected);
}

.row input {
  flex: none;
  margin: 0;
  accent-color: var(--accent);
}

.row > span {
  display: grid;
  min-width: 0;
  font-size: 14px;
}
</style>
