<script setup lang="ts">
import { useEventListener } from "@vueuse/core";
import { ref } from "vue";
import AppIcon from "../../components/base/AppIcon.vue";
import FailureNote from "../../components/base/FailureNote.vue";
import FileButton from "../../components/base/FileButton.vue";
import { useFileDrop } from "../../composables/useFileDrop";
import { words } from "../../text/words";
import { problemOf } from "../requests";
import JobCard from "./imports/JobCard.vue";
import SiteDialog from "./imports/SiteDialog.vue";
import { useJobs } from "./imports/useJobs";
import { useUploads } from "./imports/useUploads";
import { importWords as say } from "./imports/words";

/** Takes files and sites for one bot, and follows their imports. Give it a `key` per bot. */
const { bot } = defineProps<{ bot: string }>();
const emit = defineEmits<{ imported: [] }>();

const jobs = useJobs(bot, () => emit("imported"));
const uploads = useUploads(bot, jobs.follow);
const { depth, handlers } = useFileDrop(uploads.add);
const isAddingSite = ref(false);

// On the whole window, or a file dropped beside the box would replace the page.
for (const name of ["dragenter", "dragleave", "dragover", "drop"] as const) {
  useEventListener(name, (event) => void handlers[name](event));
}

defineExpose({ follow: jobs.follow });
</script>

<template>
  <div class="stack">
    <div class="drop" :class="{ over: depth }">
      <AppIcon name="upload" :size="26" />
      <div class="hint">
        <strong>{{ say.drop }}</strong>
        <p class="aside">{{ say.formats }}</p>
      </div>
      <div class="toolbar">
        <FileButton v-slot="{ choose }" multiple @files="uploads.add">
          <button type="button" class="button small" @click="choose">{{ say.choose }}</button>
        </FileButton>
        <button type="button" class="button plain small" @click="isAddingSite = true">
          <AppIcon name="globe" :size="17" />{{ say.addSite }}
        </button>
      </div>
    </div>
    <FailureNote v-for="problem in uploads.problems" :key="problem">{{ problem }}</FailureNote>
    <div v-for="each in uploads.sending" :key="each.key" class="panel sending">
      <span class="truncate">{{ say.sending(each.name, each.count) }}</span>
      <button type="button" class="button quiet small" @click="each.cancel">
        {{ words.cancel }}
      </button>
      <progress :value="each.share" :aria-label="say.sending(each.name, each.count)" />
    </div>
    <FailureNote v-if="jobs.error">{{ problemOf(jobs.error) }}</FailureNote>
    <JobCard
      v-for="job in jobs.shown"
      :key="job.id"
      :job="job"
      live
      @changed="jobs.follow"
      @dismiss="jobs.dismiss(job)"
    />
    <SiteDialog v-if="isAddingSite" :bot="bot" @added="jobs.follow" @close="isAddingSite = false" />
  </div>
</template>

<style scoped>
.drop {
  display: flex;
  flex-wrap: wrap;
  align-items: center;
  gap: 12px 16px;
  padding: 18px 20px;
  border: 1.5px dashed var(--line-strong);
  border-radius: 14px;
  background: var(--surface-sunken);
}

.drop > svg {
  color: var(--accent-text);
}

.drop.over {
  border-color: var(--accent-text);
  background: var(--selected);
}

.hint {
  flex: 1 1 220px;
}

.sending {
  grid-template-columns: minmax(0, 1fr) auto;
  align-items: center;
  gap: 6px;
  padding: 10px 16px 14px;
}

progress {
  grid-column: 1 / -1;
  width: 100%;
  accent-color: var(--accent);
}
</style>
