<script setup lang="ts">
import { computed, ref, useTemplateRef, watch } from "vue";
import AppIcon from "../../components/base/AppIcon.vue";
import FailureNote from "../../components/base/FailureNote.vue";
import { api } from "../api";
import EmptyState from "../parts/EmptyState.vue";
import FormDialog from "../parts/FormDialog.vue";
import LoadState from "../parts/LoadState.vue";
import PageSteps from "../parts/PageSteps.vue";
import SearchBox from "../parts/SearchBox.vue";
import { problemOf, useLoad } from "../requests";
import { screenTitle } from "../router";
import { toast } from "../toast";
import { teamWords } from "../words";
import WordAdder from "./WordAdder.vue";
import { botWords } from "./words";

interface Listed {
  sensitiveWords: string[];
}

const MAX_WORDS = 20_000;
const LIMIT = 200;

const { bot } = defineProps<{ bot: string }>();
const say = computed(() => botWords.value.sensitive);
const loaded = useLoad(async () => (await api.get<Listed>(`bots/${bot}`)).sensitiveWords);
const wanted = ref("");
const offset = ref(0);
const problem = ref("");
const isClearing = ref(false);
const list = useTemplateRef<HTMLElement>("list");

/** Newest first. */
const matches = computed(() => {
  const part = wanted.value.toLowerCase();
  return (loaded.data ?? []).filter((word) => word.toLowerCase().includes(part)).reverse();
});
watch(wanted, () => (offset.value = 0));
watch(matches, ({ length }) => {
  if (offset.value >= length) offset.value = 0;
});

// One after another, so that quick clicks all count and the last reply is the newest.
let last: Promise<unknown> = Promise.resolve();

function change(fields: object): Promise<string[]> {
  const done = last.then(async () => {
    loaded.data = (await api.patch<Listed>(`bots/${bot}`, fields)).sensitiveWords;
    return loaded.data;
  });
  last = done.catch(() => null);
  return done;
}

async function add(words: string[], replaces: boolean): Promise<void> {
  const before = loaded.data?.length ?? 0;
  const now = await change({ [replaces ? "sensitiveWords" : "addSensitiveWords"]: words });
  offset.value = 0;
  toast(replaces ? say.value.replaced : say.value.added(Math.max(now.length - before, 0)));
}

async function remove(word: string): Promise<void> {
  problem.value = "";
  // Its button is about to go, and the keyboard would be left nowhere.
  list.value?.focus({ preventScroll: true });
  await change({ removeSensitiveWords: [word] }).then(
    () => toast(say.value.removed(word)),
    (error: unknown) => (problem.value = problemOf(error)),
  );
}
</script>

<template>
  <LoadState v-slot="{ data }" :loaded="loaded">
    <WordAdder :add="add" :may-replace="data.length > 0" />
    <FailureNote v-if="problem">{{ problem }}</FailureNote>
    <template v-if="data.length">
      <div class="toolbar">
        <SearchBox v-model="wanted" :label="say.find" />
        <span class="aside">{{ say.count(data.length, MAX_WORDS) }}</span>
        <button v-if="matches.length" class="button plain small clear" @click="isClearing = true">
          {{ wanted ? say.removeMatches : say.removeAll }}
        </button>
      </div>
      <ul v-if="matches.length" ref="list" tabindex="-1" :aria-label="screenTitle">
        <li v-for="word in matches.slice(offset, offset + LIMIT)" :key="word">
          <span dir="auto">{{ word }}</span>
          <button :aria-label="say.remove(word)" @click="remove(word)">
            <AppIcon name="close" :size="14" />
          </button>
        </li>
      </ul>
      <EmptyState v-else icon="search" :title="say.noMatch" />
      <PageSteps v-model="offset" :total="matches.length" :limit="LIMIT" />
    </template>
    <EmptyState v-else icon="shield" :title="say.none">{{ say.noneHint }}</EmptyState>
  </LoadState>
  <FormDialog
    v-if="isClearing"
    danger
    :title="say.removeMany(matches.length)"
    :verb="teamWords.remove"
    :act="() => change({ removeSensitiveWords: matches }).then(() => (wanted = ''))"
    @close="isClearing = false"
  >
    <p>{{ say.removeWarning }}</p>
  </FormDialog>
</template>

<style scoped>
.clear {
  margin-inline-start: auto;
}

ul {
  display: flex;
  flex-wrap: wrap;
  gap: 8px;
  margin: 0;
  padding: 0;
  outline: 0;
  list-style: none;
}

li {
  display: flex;
  align-items: center;
  padding-inline-start: 12px;
  border-radius: 9px;
  background: var(--bubble);
  font-size: 14px;
  overflow-wrap: anywhere;
}

li button {
  display: grid;
  flex: none;
  place-items: center;
  width: 30px;
  height: 32px;
  border-radius: 9px;
  color: var(--text-muted);
}

li button:hover {
  color: var(--danger);
}
</style>
