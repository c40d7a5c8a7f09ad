<script setup lang="ts">
import { computed, ref } from "vue";
import TextField from "../../components/base/TextField.vue";
import type { HttpError } from "../../protocol/http";
import { api } from "../api";
import ChoiceCards from "../parts/ChoiceCards.vue";
import FormDialog from "../parts/FormDialog.vue";
import { SCOPES, type MadeKey, type Scope } from "./types";
import { keyWords } from "./words";

const emit = defineEmits<{ made: [MadeKey] }>();
const name = ref("");
const scope = ref<Scope>("ask");
const scopes = computed(() =>
  SCOPES.map((key) => ({
    key,
    title: keyWords.value.scopes[key],
    note: keyWords.value.scopeHelp[key],
  })),
);

async function make(): Promise<void> {
  emit("made", await api.post<MadeKey>("keys", { name: name.value, scope: scope.value }));
}

const explain = ({ status }: HttpError) => (status === 409 ? keyWords.value.nameTaken : undefined);
</script>

<template>
  <FormDialog :title="keyWords.make" :verb="keyWords.create" :act="make" :explain="explain">
    <TextField
      v-model="name"
      :label="keyWords.name"
      :help="keyWords.nameHelp"
      maxlength="64"
      pattern=".*\S.*"
      required
      autofocus
    />
    <ChoiceCards v-model="scope" :label="keyWords.scope" :options="scopes" />
  </FormDialog>
</template>
