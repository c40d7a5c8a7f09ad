<script setup lang="ts">
import { ref, shallowRef } from "vue";
import FailureNote from "../../components/base/FailureNote.vue";
import { momentLabel } from "../../text/time";
import { api } from "../api";
import { figure } from "../figures";
import FormDialog from "../parts/FormDialog.vue";
import LoadState from "../parts/LoadState.vue";
import { useLoad, useTask } from "../requests";
import { toast } from "../toast";
import CountGrid from "./CountGrid.vue";
import { EXPIRING, type Expiring } from "./types";
import { privacyWords as say } from "./words";

const typed = ref(365);
const period = useLoad(async () => {
  const stored = await api.get<{ days: number | null }>("retention");
  typed.value = stored.days ?? typed.value;
  return stored;
});
const task = useTask();
const proposal = shallowRef<(Expiring & { days: number }) | null>(null);

async function review(): Promise<void> {
  const days = typed.value;
  await task.run(async () => {
    proposal.value = { ...(await api.get<Expiring>("retention/preview", { days })), days };
  });
}

async function save(days: number | null): Promise<void> {
  await api.put("retention", { days });
  toast(days ? say.value.on : say.value.off);
  await period.reload();
}
</script>

<template>
  <section class="panel">
    <h2>{{ say.retention }}</h2>
    <LoadState v-slot="{ data }" :loaded="period">
      <div>
        <p>{{ data.days ? say.keptFor(data.days) : say.keptForGood }}</p>
        <p class="aside">{{ say.retentionHelp }}</p>
      </div>
      <form class="toolbar" @submit.prevent="review">
        <label for="retention-days">{{ say.days }}</label>
        <input
          id="retention-days"
          v-model.number="typed"
          class="field small"
          type="number"
          min="1"
          max="3650"
          required
        />
        <button class="button plain small" :aria-busy="task.busy">{{ say.review }}</button>
        <button
          v-if="data.days"
          type="button"
          class="button quiet small"
          @click="task.run(() => save(null))"
        >
          {{ say.turnOff }}
        </button>
      </form>
      <FailureNote v-if="task.problem">{{ task.problem }}</FailureNote>
    </LoadState>
    <FormDialog
      v-if="proposal"
      :title="say.confirmTitle"
      :verb="say.confirmVerb"
      :act="() => save(proposal?.days ?? null)"
      danger
      @close="proposal = null"
    >
      <p>{{ say.confirmIntro(momentLabel(proposal.before)) }}</p>
      <CountGrid :names="EXPIRING" :labels="say.expiring" :counts="proposal" />
      <p class="aside">{{ say.alsoGoes }}</p>
      <p v-if="proposal.openHandOffs" class="aside">
        {{ say.openStay(figure(proposal.openHandOffs)) }}
      </p>
    </FormDialog>
  </section>
</template>
