<script setup lang="ts">
import { ref } from "vue";
import FormField from "../../../components/base/FormField.vue";
import { api } from "../../api";
import FormDialog from "../../parts/FormDialog.vue";
import { knowledgeWords as say, sourceName } from "../words";

const FORMATS = { xlsx: "Excel (.xlsx)", csv: "CSV (.csv)", jsonl: "JSON Lines (.jsonl)" };

const { bot, source } = defineProps<{ bot: string; source: string }>();
const format = ref("xlsx");
const onlyIt = ref(true);
const save = () =>
  api.download("knowledge/export", {
    bot,
    format: format.value,
    source: onlyIt.value ? source : "",
  });
</script>

<template>
  <FormDialog :title="say.exportTitle" :verb="say.export" :act="save">
    <p class="aside">{{ say.exportAbout }}</p>
    <FormField v-slot="field" :label="say.format">
      <select v-bind="field" v-model="format" autofocus>
        <option v-for="(label, key) in FORMATS" :key="key" :value="key">{{ label }}</option>
      </select>
    </FormField>
    <label v-if="source" class="check">
      <input v-model="onlyIt" type="checkbox" />{{ say.exportOnly(sourceName(source)) }}
    </label>
  </FormDialog>
</template>
