<script setup lang="ts">
import { computed, ref } from "vue";
import AppIcon from "../../../components/base/AppIcon.vue";
import FailureNote from "../../../components/base/FailureNote.vue";
import IconButton from "../../../components/base/IconButton.vue";
import { momentLabel } from "../../../text/time";
import { words } from "../../../text/words";
import { api } from "../../api";
import { figure } from "../../figures";
import { useTask } from "../../requests";
import { readable } from "../format";
import { reasonText } from "../reasons";
import type { Job, Outcome } from "../types";
import JobResults from "./JobResults.vue";
import { importWords as say } from "./words";

const TONES = { queued: "muted", running: "", done: "good", failed: "bad", cancelled: "muted" };

/** A `live` one was just started: it shows its results unasked, and can be dismissed. */
const { job, live } = defineProps<{ job: Job; live?: boolean }>();
const emit = defineEmits<{ changed: [job: Job]; dismiss: [] }>();

const isUpload = computed(() => job.kind === "upload");
const title = computed(() =>
  isUpload.value ? say.value.files(readable(job.title), job.total) : readable(job.title),
);
const counts = computed(() => Object.entries(job.counts) as [Outcome, number][]);
const hasTrouble = computed(() => Boolean(job.counts.failed ?? job.counts.incomplete));
const isPartial = computed(() => job.state === "done" && hasTrouble.value);
const wish = ref<boolean | null>(null);
const isOpen = computed(
  () => counts.value.length > 0 && (wish.value ?? (live && (isUpload.value || hasTrouble.value))),
);
const facts = computed(() => [
  ...(job.state === "running" && job.total ? [say.value.progress(job.done, job.total)] : []),
  ...counts.value.map(([outcome, count]) => `${say.value.outcomes[outcome]} ${figure(count)}`),
  ...(job.state === "cancelled" && job.done ? [say.value.staysImported] : []),
  momentLabel(job.createdAt),
]);

const task = useTask();
const cancel = () =>
  task.run(async () => emit("changed", await api.post<Job>(`knowledge/jobs/${job.id}/cancel`)));
</script>

<template>
  <div class="panel job" role="group" :aria-label="title">
    <div class="head">
      <AppIcon :name="isUpload ? 'file' : 'globe'" />
      <div class="about">
        <p>
          <strong>{{ title }}</strong>
          <span class="tag" :class="isPartial ? 'warning' : TONES[job.state]" role="status">
            {{ isPartial ? say.partly : say.states[job.state] }}
          </span>
        </p>
        <p class="aside">{{ facts.join(" · ") }}</p>
      </div>
      <div class="buttons">
        <button
          v-if="counts.length"
          type="button"
          class="button quiet small"
          :aria-expanded="isOpen"
          @click="wish = !isOpen"
        >
          {{ say.details }}
        </button>
        <button v-if="!job.finishedAt" type="button" class="button plain small" @click="cancel">
          {{ words.cancel }}
        </button>
        <IconButton v-else-if="live" icon="close" :label="say.dismiss" @click="emit('dismiss')" />
      </div>
    </div>
    <template v-if="job.state === 'running'">
      <progress v-if="job.done" :value="job.done" :max="job.total" :aria-label="title" />
      <progress v-else :aria-label="title" />
    </template>
    <FailureNote v-if="task.problem">{{ task.problem }}</FailureNote>
    <FailureNote v-if="job.reason && !(isOpen && isUpload && job.counts.failed === job.total)">
      {{ reasonText(job.reason) }}
    </FailureNote>
    <JobResults v-if="isOpen" :job="job" />
  </div>
</template>

<style scoped>
.job {
  gap: 10px;
  padding: 12px 12px 12px 16px;
}

.head {
  display: flex;
  flex-wrap: wrap;
  align-items: center;
  gap: 4px 12px;
}

.head > svg {
  color: var(--text-muted);
}

.about {
  flex: 1 1 200px;
  min-width: 0;
}

strong {
  margin-inline-end: 8px;
  font-size: 14px;
}

.buttons {
  margin-inline-start: auto;
}

progress {
  width: 100%;
  accent-color: var(--accent);
}
</style>
