<script setup lang="ts">
import { useIntervalFn } from "@vueuse/core";
import { computed, ref } from "vue";
import FailureNote from "../../components/base/FailureNote.vue";
import { statusOf } from "../../protocol/http";
import { api } from "../api";
import { shownName } from "../names";
import EmptyState from "../parts/EmptyState.vue";
import FormDialog from "../parts/FormDialog.vue";
import LoadState from "../parts/LoadState.vue";
import { useLoad, useTask } from "../requests";
import { toast } from "../toast";
import CountGrid from "./CountGrid.vue";
import { HOLDINGS, type CustomerData } from "./types";
import { privacyWords as say } from "./words";

const LOOK_AGAIN_MS = 2000;

const { id } = defineProps<{ id: string }>();
const path = `customers/${encodeURIComponent(id)}`;
const held = useLoad(() =>
  api.get<CustomerData>(path).catch((error: unknown) => {
    if (statusOf(error) === 404) return false as const;
    throw error;
  }),
);
useIntervalFn(() => {
  if (held.data && held.data.isErasing) void held.reload();
}, LOOK_AGAIN_MS);

const notes = ref(false);
const exporting = useTask();
const isConfirming = ref(false);
const consequences = computed(() => {
  const { account, support, people, learned } = say.value.goes;
  const kind = held.data && held.data.customer?.kind;
  if (kind === "userid") return [learned];
  return kind === "member" ? [account, support, people, learned] : [account, support, learned];
});

const download = () => exporting.run(() => api.download(`${path}/export`, { notes: notes.value }));

async function erase(): Promise<void> {
  if (!(await api.delete<{ isFinished: boolean }>(path)).isFinished) return held.reload();
  toast(say.value.erased);
  held.data = false;
}
</script>

<template>
  <LoadState v-slot="{ data }" :loaded="held">
    <EmptyState v-if="!data" icon="shield" :title="say.nothingHeld">
      {{ say.nothingHeldHelp }}
    </EmptyState>
    <EmptyState v-else-if="data.isErasing || !data.customer" icon="clock" :title="say.erasing" />
    <template v-else>
      <section class="panel">
        <div>
          <div class="toolbar">
            <h2>{{ shownName(data.customer.name || id) }}</h2>
            <span class="tag muted">{{ say.kinds[data.customer.kind] }}</span>
          </div>
          <p v-if="data.customer.name" class="aside">
            {{ [id, ...data.customer.contacts].join(" · ") }}
          </p>
        </div>
        <CountGrid :names="HOLDINGS" :labels="say.holdings" :counts="data.holdings" />
      </section>
      <div class="columns">
        <section class="panel">
          <h2>{{ say.exportTitle }}</h2>
          <p class="aside">{{ say.exportHelp }}</p>
          <div class="toolbar">
            <button class="button small" :aria-busy="exporting.busy" @click="download">
              {{ say.download }}
            </button>
            <label class="check"
              ><input v-model="notes" type="checkbox" />{{ say.withNotes }}</label
            >
          </div>
          <FailureNote v-if="exporting.problem">{{ exporting.problem }}</FailureNote>
        </section>
        <section class="panel">
          <h2>{{ say.eraseTitle }}</h2>
          <p class="aside">{{ say.eraseHelp }}</p>
          <div class="toolbar">
            <button class="button danger small" @click="isConfirming = true">
              {{ say.erase }}
            </button>
          </div>
        </section>
      </div>
    </template>
  </LoadState>
  <FormDialog
    v-if="isConfirming"
    :title="say.erase"
    :verb="say.eraseVerb"
    :act="erase"
    danger
    @close="isConfirming = false"
  >
    <p class="intro">{{ say.eraseIntro((held.data && held.data.customer?.name) || id) }}</p>
    <ul>
      <li v-for="line in consequences" :key="line">{{ line }}</li>
    </ul>
    <p class="aside">{{ say.stays }}</p>
    <label class="check"><input type="checkbox" required />{{ say.understood }}</label>
  </FormDialog>
</template>

<style scoped>
.intro {
  overflow-wrap: anywhere;
}

ul {
  display: grid;
  gap: 4px;
  margin: 0;
  padding-inline-start: 20px;
  font-size: 14px;
}
</style>
