<script setup lang="ts">
import { ref } from "vue";
import { api } from "../../api";
import EmptyState from "../../parts/EmptyState.vue";
import LoadState from "../../parts/LoadState.vue";
import PageArrows from "../../parts/PageArrows.vue";
import { useLoad } from "../../requests";
import JobCard from "../imports/JobCard.vue";
import type { Job } from "../types";
import { knowledgeWords as say } from "../words";
import { changed, changes } from "./changes";

const LIMIT = 10;

const { bot } = defineProps<{ bot: string }>();
const offset = ref(0);
// One more than is shown tells whether there are older ones.
const loaded = useLoad(
  () => api.get<{ jobs: Job[] }>("knowledge/jobs", { bot, offset: offset.value, limit: LIMIT + 1 }),
  [offset, changes],
);
</script>

<template>
  <LoadState v-slot="{ data: { jobs } }" :loaded="loaded">
    <div v-if="jobs.length" class="stack">
      <JobCard v-for="job in jobs.slice(0, LIMIT)" :key="job.id" :job="job" @changed="changed" />
    </div>
    <EmptyState v-else icon="clock" :title="say.noImports" />
    <PageArrows
      :has-previous="offset > 0"
      :has-next="jobs.length > LIMIT"
      @previous="offset -= LIMIT"
      @next="offset += LIMIT"
    />
  </LoadState>
</template>
