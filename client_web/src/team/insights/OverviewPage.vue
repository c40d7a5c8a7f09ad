<script setup lang="ts">
import { ref } from "vue";
import AppIcon from "../../components/base/AppIcon.vue";
import IconButton from "../../components/base/IconButton.vue";
import { timeZone } from "../../text/time";
import { api } from "../api";
import EmptyState from "../parts/EmptyState.vue";
import LoadState from "../parts/LoadState.vue";
import ScreenFrame from "../parts/ScreenFrame.vue";
import { useLoad } from "../requests";
import { teamWords } from "../words";
import BotFilter from "./BotFilter.vue";
import ChartPanel from "./ChartPanel.vue";
import { chartsOf, headlinesOf } from "./charts";
import CountingNote from "./CountingNote.vue";
import { daysIn, USUAL_RANGE } from "./days";
import ExportDialog from "./ExportDialog.vue";
import HeadlineTile from "./HeadlineTile.vue";
import { useInAddress } from "./inAddress";
import { overviewWords as say } from "./overviewWords";
import RangePicker from "./RangePicker.vue";
import { turnWords } from "./turnWords";
import type { Overview } from "./types";

const bot = useInAddress("bot");
const range = useInAddress("range");
const exporting = ref(false);

const query = () => ({ ...daysIn(range.value), bot: bot.value, timeZone });
const loaded = useLoad(() => api.get<Overview>("reports/overview", query()), [bot, range]);
const isQuiet = ({ total, allTokens }: Overview) =>
  ![allTokens, total.conversations, total.questions, total.handOffs, ...total.ratings].some(
    Boolean,
  );
</script>

<template>
  <ScreenFrame :lead="say.lead(timeZone)">
    <template #actions>
      <button class="button plain small" @click="exporting = true">
        <AppIcon name="download" :size="16" />{{ teamWords.exportCsv }}
      </button>
    </template>
    <div class="toolbar">
      <BotFilter v-model="bot" />
      <RangePicker :model-value="range || USUAL_RANGE" @update:model-value="range = $event" />
      <IconButton icon="refresh" :label="turnWords.refresh" @click="loaded.reload()" />
    </div>
    <LoadState v-slot="{ data }" :loaded="loaded">
      <CountingNote v-if="data.isCounting" @again="loaded.reload()" />
      <EmptyState v-if="isQuiet(data)" icon="chart" :title="say.none">
        {{ say.noneHelp }}
        <template #action>
          <a class="button plain small" href="./">{{ say.openChat }}</a>
        </template>
      </EmptyState>
      <div v-else class="stack" :aria-busy="loaded.busy">
        <dl class="headlines">
          <HeadlineTile
            v-for="(each, at) in headlinesOf(data)"
            :key="at"
            :headline="each"
            :overview="data"
          />
        </dl>
        <div class="charts">
          <ChartPanel
            v-for="(each, at) in chartsOf(data)"
            :key="at"
            :chart="each"
            :overview="data"
          />
        </div>
        <details class="panel">
          <summary>{{ say.definitions }}</summary>
          <p v-for="meaning in say.meanings" :key="meaning" class="aside">{{ meaning }}</p>
        </details>
      </div>
    </LoadState>
    <ExportDialog v-if="exporting" :query="query()" @close="exporting = false" />
  </ScreenFrame>
</template>

<style scoped>
.headlines,
.charts {
  display: grid;
  gap: 14px;
  margin: 0;
}

.headlines {
  grid-template-columns: repeat(3, minmax(0, 1fr));
}

.charts {
  grid-template-columns: repeat(auto-fit, minmax(min(380px, 100%), 1fr));
}

details.panel {
  display: block;
  padding: 14px 18px;
}

summary {
  font-size: 14px;
  font-weight: 600;
  cursor: pointer;
}

details p {
  margin-top: 8px;
}

@media (max-width: 560px) {
  .headlines {
    grid-template-columns: repeat(2, minmax(0, 1fr));
  }
}
</style>
