<script setup lang="ts">
import { computed } from "vue";
import AppIcon from "../../components/base/AppIcon.vue";
import IconButton from "../../components/base/IconButton.vue";
import { momentLabel } from "../../text/time";
import { api } from "../api";
import { botName } from "../chosenBot";
import { duration, figure } from "../figures";
import { shownName } from "../names";
import DataTable from "../parts/DataTable.vue";
import EmptyState from "../parts/EmptyState.vue";
import LoadState from "../parts/LoadState.vue";
import PageArrows from "../parts/PageArrows.vue";
import ScreenFrame from "../parts/ScreenFrame.vue";
import { useLoad } from "../requests";
import { screenTitle } from "../router";
import BotFilter from "./BotFilter.vue";
import CountingNote from "./CountingNote.vue";
import { useInAddress } from "./inAddress";
import PathTag from "./PathTag.vue";
import { turnWords as say } from "./turnWords";
import type { TurnPage, TurnRow } from "./types";

const bot = useInAddress("bot", "pages");
const path = useInAddress("path", "pages");
const state = useInAddress("state", "pages");
const thumb = useInAddress("thumb", "pages");
/** Where each page so far began. */
const pages = useInAddress("pages");
const starts = computed(() => pages.value.split(".").filter(Boolean));
const filters = computed(() => ({
  bot: bot.value,
  path: path.value,
  state: state.value,
  thumb: thumb.value,
  before: starts.value.at(-1),
}));
const loaded = useLoad(() => api.get<TurnPage>("turns", filters.value), [filters]);

function standIn({ customer, question }: TurnRow): string {
  if (!customer) return say.value.inGroup;
  return question === null ? say.value.recalled : say.value.noText;
}
</script>

<template>
  <ScreenFrame :lead="say.lead">
    <div class="toolbar">
      <BotFilter v-model="bot" />
      <select v-model="path" class="field small" :aria-label="say.path">
        <option value="">{{ say.allPaths }}</option>
        <option v-for="(name, key) in say.paths" :key="key" :value="key">{{ name }}</option>
      </select>
      <select v-model="state" class="field small" :aria-label="say.outcome">
        <option value="">{{ say.allOutcomes }}</option>
        <option v-for="(name, key) in say.states" :key="key" :value="key">{{ name }}</option>
      </select>
      <select v-model="thumb" class="field small" :aria-label="say.feedback">
        <option value="">{{ say.allThumbs }}</option>
        <option v-for="(name, key) in say.thumbs" :key="key" :value="key">{{ name }}</option>
      </select>
      <IconButton icon="refresh" :label="say.refresh" @click="loaded.reload()" />
    </div>
    <LoadState v-slot="{ data }" :loaded="loaded">
      <CountingNote v-if="data.isCounting" @again="loaded.reload()" />
      <DataTable v-if="data.turns.length" :label="screenTitle" :aria-busy="loaded.busy">
        <thead>
          <tr>
            <th>{{ say.question }}</th>
            <th>{{ say.path }}</th>
            <th class="number roomy">{{ say.firstText }}</th>
            <th class="number roomy">{{ say.tokens }}</th>
            <th class="number roomy">{{ say.asked }}</th>
          </tr>
        </thead>
        <tbody>
          <tr v-for="turn in data.turns" :key="turn.id">
            <td class="said">
              <RouterLink
                class="truncate"
                :class="{ aside: !turn.question }"
                :to="`/turns/${turn.id}`"
                dir="auto"
              >
                {{ turn.question || standIn(turn) }}
              </RouterLink>
              <p class="aside truncate">
                <template v-if="turn.customer"
                  >{{ shownName(turn.customerName ?? turn.customer) }} →</template
                >
                {{ botName(turn.bot) }}
              </p>
              <p class="aside narrow">{{ momentLabel(turn.askedAt) }}</p>
            </td>
            <td class="fit">
              <span class="tags">
                <PathTag :path="turn.path" />
                <span
                  v-if="turn.state !== 'answered' && turn.state !== turn.path"
                  class="tag muted"
                >
                  {{ say.states[turn.state] ?? turn.state }}
                </span>
                <span
                  v-if="turn.thumb"
                  :class="turn.thumb"
                  role="img"
                  :aria-label="say.thumbs[turn.thumb]"
                >
                  <AppIcon name="thumb" :size="16" />
                </span>
              </span>
            </td>
            <td class="number fit roomy">{{ duration(turn.firstTextMs) }}</td>
            <td class="number fit roomy">{{ figure(turn.inputTokens + turn.outputTokens) }}</td>
            <td class="number fit roomy aside">{{ momentLabel(turn.askedAt) }}</td>
          </tr>
        </tbody>
      </DataTable>
      <EmptyState
        v-else-if="Object.values(filters).some(Boolean)"
        icon="search"
        :title="say.noMatch"
      />
      <EmptyState v-else icon="list" :title="say.none">{{ say.noneHelp }}</EmptyState>
      <PageArrows
        :has-previous="starts.length > 0"
        :has-next="!!data.next"
        @previous="pages = starts.slice(0, -1).join('.')"
        @next="loaded.busy || (pages = [...starts, data.next].join('.'))"
      />
    </LoadState>
  </ScreenFrame>
</template>

<style scoped>
.said {
  min-width: 150px;
  max-width: 0;
}

.said a {
  display: block;
  color: inherit;
  font-weight: 600;
  text-decoration: none;
}

.said a.aside {
  color: var(--text-muted);
  font-style: italic;
  font-weight: 400;
}

.said a:hover {
  text-decoration: underline;
}

.tags,
.up,
.down {
  display: flex;
  align-items: center;
  gap: 6px;
}

.up {
  color: var(--good);
}

.down {
  color: var(--danger);
  transform: rotate(180deg);
}
</style>
