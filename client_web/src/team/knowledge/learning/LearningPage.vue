<script setup lang="ts">
import { computed, ref, watch } from "vue";
import { api } from "../../api";
import { chosenBot } from "../../chosenBot";
import BotPicker from "../../parts/BotPicker.vue";
import EmptyState from "../../parts/EmptyState.vue";
import FormDialog from "../../parts/FormDialog.vue";
import LoadState from "../../parts/LoadState.vue";
import PageSteps from "../../parts/PageSteps.vue";
import ScreenFrame from "../../parts/ScreenFrame.vue";
import { useLoad } from "../../requests";
import { toast } from "../../toast";
import type { WeightSet } from "./types";
import WeightSetCard from "./WeightSetCard.vue";
import { learningWords as say } from "./words";

const LIMIT = 10;

const loaded = useLoad(async () => {
  const bot = chosenBot.value;
  return { bot, ...(await api.get<{ live: number[]; sets: WeightSet[] }>("weights", { bot })) };
}, [chosenBot]);
const isLive = ({ version }: WeightSet) => loaded.data?.live.includes(version) ?? false;
const sets = computed(() =>
  [...(loaded.data?.sets ?? [])].sort(
    (one, other) => Number(isLive(other)) - Number(isLive(one)) || other.version - one.version,
  ),
);
const offset = ref(0);
watch(sets, () => (offset.value = 0));
/** 0 is no weights. */
const wanted = ref<number | null>(null);

async function rollBack(): Promise<void> {
  await api.post("weights/rollback", { bot: loaded.data?.bot, version: wanted.value });
  await loaded.reload();
  toast(say.value.done);
}
</script>

<template>
  <ScreenFrame :lead="say.lead">
    <template #actions>
      <BotPicker />
      <button
        v-if="sets.some((set) => isLive(set) && set.size)"
        class="button plain small"
        @click="wanted = 0"
      >
        {{ say.reset }}
      </button>
    </template>
    <LoadState :loaded="loaded">
      <WeightSetCard
        v-for="set in sets.slice(offset, offset + LIMIT)"
        :key="set.version"
        :set="set"
        :is-live="isLive(set)"
        @roll-back="wanted = set.version"
      />
      <EmptyState v-if="!sets.length" icon="spark" :title="say.none">{{ say.noneHint }}</EmptyState>
      <PageSteps v-model="offset" :total="sets.length" :limit="LIMIT" />
    </LoadState>
    <FormDialog
      v-if="wanted !== null"
      :title="wanted ? say.rollBackTitle(wanted) : say.resetTitle"
      :verb="wanted ? say.rollBackVerb : say.reset"
      :act="rollBack"
      @close="wanted = null"
    >
      <p>{{ say.warning }}</p>
    </FormDialog>
  </ScreenFrame>
</template>
