<script setup lang="ts">
import { ref } from "vue";
import { api, type Query } from "../api";
import FormDialog from "../parts/FormDialog.vue";
import { teamWords } from "../words";
import { overviewWords as say } from "./overviewWords";

const { query } = defineProps<{ query: Query }>();
const report = ref("days");
const download = () => api.download(`reports/export/${report.value}`, query);
</script>

<template>
  <FormDialog :title="teamWords.exportCsv" :verb="say.download" :act="download">
    <p class="aside">{{ say.exportHelp }}</p>
    <div class="stack" role="radiogroup" :aria-label="teamWords.exportCsv">
      <label v-for="(name, key) in say.reports" :key="key" class="check">
        <input v-model="report" type="radio" name="report" :value="key" />{{ name }}
      </label>
    </div>
  </FormDialog>
</template>
