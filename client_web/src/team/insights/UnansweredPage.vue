<script setup lang="ts">
import { shallowRef, useTemplateRef } from "vue";
import AppIcon from "../../components/base/AppIcon.vue";
import FailureNote from "../../components/base/FailureNote.vue";
import IconButton from "../../components/base/IconButton.vue";
import { timeZone } from "../../text/time";
import { api } from "../api";
import { chosenBot } from "../chosenBot";
import { figure } from "../figures";
import BotPicker from "../parts/BotPicker.vue";
import EmptyState from "../parts/EmptyState.vue";
import LoadState from "../parts/LoadState.vue";
import PageSteps from "../parts/PageSteps.vue";
import ScreenFrame from "../parts/ScreenFrame.vue";
import { usePaged, useTask } from "../requests";
import { teamWords } from "../words";
import CountingNote from "./CountingNote.vue";
import { useInAddress } from "./inAddress";
import MissCard from "./MissCard.vue";
import MissDialog from "./MissDialog.vue";
import { missWords as say } from "./missWords";
import { turnWords } from "./turnWords";
import type { MissGroup, UnansweredList } from "./types";

const order = useInAddress("order");
const summary = useTemplateRef<HTMLElement>("summary");
const acting = shallowRef<{
  what: "answer" | "link" | "dismiss";
  group: MissGroup;
  bot: string;
  revision: number;
} | null>(null);

const { loaded, offset, limit } = usePaged(
  20,
  async (page) => {
    const query = { bot: chosenBot.value, order: order.value, ...page };
    return { ...(await api.get<UnansweredList>("unanswered", query)), bot: query.bot };
  },
  [chosenBot, order],
);
const exporting = useTask();
const download = () => api.download("unanswered/export", { bot: chosenBot.value, timeZone });

async function drop(gone: MissGroup): Promise<void> {
  const { data } = loaded;
  const groups = data?.groups.filter((each) => each !== gone) ?? [];
  loaded.data = data && { ...data, groups };
  await loaded.reload();
  // The button that had the focus has gone with its group.
  if (document.activeElement === document.body) summary.value?.focus({ preventScroll: true });
}
</script>

<template>
  <ScreenFrame :lead="say.lead">
    <template #actions>
      <BotPicker />
      <button
        class="button plain small"
        :aria-busy="exporting.busy"
        @click="exporting.run(download)"
      >
        <AppIcon name="download" :size="16" />{{ teamWords.exportCsv }}
      </button>
    </template>
    <FailureNote v-if="exporting.problem">{{ exporting.problem }}</FailureNote>
    <div class="toolbar">
      <select v-model="order" class="field small" :aria-label="say.order">
        <option value="">{{ say.orders.count }}</option>
        <option value="recent">{{ say.orders.recent }}</option>
      </select>
      <IconButton icon="refresh" :label="turnWords.refresh" @click="loaded.reload()" />
      <p ref="summary" class="aside summary" tabindex="-1">
        {{
          loaded.data?.total
            ? say.summary(figure(loaded.data.misses), figure(loaded.data.total))
            : ""
        }}
      </p>
    </div>
    <LoadState v-slot="{ data }" :loaded="loaded">
      <CountingNote v-if="data.isCounting" @again="loaded.reload()" />
      <ul v-if="data.total" class="rows misses" :aria-busy="loaded.busy">
        <MissCard
          v-for="group in data.groups"
          :key="group.examples[0].id"
          :group="group"
          @act="(what) => (acting = { what, group, bot: data.bot, revision: data.revision })"
        />
      </ul>
      <EmptyState v-else icon="check" :title="say.none">{{ say.noneHelp }}</EmptyState>
      <p v-if="data.leftOut > 0" class="aside">{{ say.leftOut(figure(data.leftOut)) }}</p>
      <PageSteps v-model="offset" :total="data.total" :limit="limit" />
    </LoadState>
    <MissDialog v-if="acting" v-bind="acting" @gone="drop(acting.group)" @close="acting = null" />
  </ScreenFrame>
</template>

<style scoped>
.summary {
  margin-inline-start: auto;
  outline: 0;
}

.misses {
  gap: 10px;
}
</style>
