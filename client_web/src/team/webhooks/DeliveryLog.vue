<script setup lang="ts">
import { computed, ref, watch } from "vue";
import FailureNote from "../../components/base/FailureNote.vue";
import { momentLabel, timeLabel } from "../../text/time";
import { api } from "../api";
import ActionsHeading from "../parts/ActionsHeading.vue";
import DataTable from "../parts/DataTable.vue";
import EmptyState from "../parts/EmptyState.vue";
import LoadState from "../parts/LoadState.vue";
import PageArrows from "../parts/PageArrows.vue";
import { useTask } from "../requests";
import { toast } from "../toast";
import { usePolled } from "./polling";
import { resultOf } from "./results";
import { STATES, type Delivery, type Webhook } from "./types";
import { hookWords as say } from "./words";

const TONES = { pending: "warning", failed: "bad", delivered: "good", skipped: "muted" };
const HOUR_MS = 3_600_000;

const { hook } = defineProps<{ hook: Webhook }>();
const state = ref("");
/** Where each page after the first begins. */
const cursors = ref<number[]>([]);
const before = computed(() => cursors.value.at(-1));
watch(state, () => (cursors.value = []));

const log = usePolled(
  () =>
    api.get<{ deliveries: Delivery[]; next: number | null }>(`webhooks/${hook.id}/deliveries`, {
      state: state.value,
      before: before.value,
    }),
  [state, before, () => hook.latest?.triedAt],
);
const task = useTask();

async function retry(path: string): Promise<void> {
  await task.run(async () => {
    const { retried } = await api.post<{ retried: number }>(`webhooks/${hook.id}/${path}`);
    toast(say.value.retried(retried));
    await log.reload();
  });
}

const nextLabel = (at: number) => (at - Date.now() < HOUR_MS ? timeLabel(at) : momentLabel(at));
</script>

<template>
  <div class="toolbar">
    <h2>{{ say.log }}</h2>
    <select v-model="state" class="field small" :aria-label="say.status">
      <option value="">{{ say.anyState }}</option>
      <option v-for="each in STATES" :key="each" :value="each">{{ say.states[each] }}</option>
    </select>
    <button v-if="hook.failed || hook.pending" class="button plain small" @click="retry('retry')">
      {{ say.retryAll }}
    </button>
  </div>
  <FailureNote v-if="task.problem">{{ task.problem }}</FailureNote>
  <LoadState v-slot="{ data }" :loaded="log">
    <DataTable v-if="data.deliveries.length" :label="say.log">
      <thead>
        <tr>
          <th>{{ say.event }}</th>
          <th>{{ say.status }}</th>
          <th class="roomy">{{ say.result }}</th>
          <th class="number roomy">{{ say.tries }}</th>
          <th class="roomy">{{ say.time }}</th>
          <ActionsHeading />
        </tr>
      </thead>
      <tbody>
        <tr v-for="each in data.deliveries" :key="each.id">
          <td :title="each.eventId">
            <code>{{ each.type }}</code>
            <p class="aside truncate customer">{{ each.customer }}</p>
            <p class="aside narrow">{{ momentLabel(each.createdAt) }} · {{ resultOf(each) }}</p>
          </td>
          <td class="fit">
            <span class="tag" :class="TONES[each.state]">
              {{ each.nextAt && each.problem ? say.retrying : say.states[each.state] }}
            </span>
          </td>
          <td class="text roomy">
            {{ resultOf(each) }}
            <p v-if="each.problem && each.nextAt && each.nextAt > Date.now()" class="aside">
              {{ say.nextTry(nextLabel(each.nextAt)) }}
            </p>
          </td>
          <td class="number roomy">{{ each.attempts }}</td>
          <td class="fit roomy">{{ momentLabel(each.createdAt) }}</td>
          <td class="fit">
            <button
              v-if="each.problem || each.state === 'delivered'"
              class="button quiet small"
              @click="retry(`deliveries/${each.id}/retry`)"
            >
              {{ each.problem ? say.retry : say.resend }}
            </button>
          </td>
        </tr>
      </tbody>
    </DataTable>
    <EmptyState v-else icon="inbox" :title="say.emptyLog" />
    <PageArrows
      :has-previous="!!before"
      :has-next="!!data.next"
      @previous="cursors.pop()"
      @next="data.next && data.next !== before && cursors.push(data.next)"
    />
  </LoadState>
</template>

<style scoped>
h2 {
  margin-inline-end: auto;
  font-size: 16px;
}

.customer {
  max-width: min(220px, 36vw);
}
</style>
