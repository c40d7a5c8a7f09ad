<script setup lang="ts">
import { ref } from "vue";
import TextField from "../../components/base/TextField.vue";
import type { HttpError } from "../../protocol/http";
import { api } from "../api";
import FormDialog from "../parts/FormDialog.vue";
import { SCOPES, type MadeKey, type Scope } from "./types";
import { keyWords } from "./words";

const emit = defineEmits<{ made: [MadeKey] }>();
const name = ref("");
const scope = ref<Scope>("ask");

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
    <fieldset>
      <legend>{{ keyWords.scope }}</legend>
      <label v-for="each in SCOPES" :key="each" class="check">
        <input v-model="scope" type="radio" name="scope" :value="each" />
        <span>
          {{ keyWords.scopes[each] }}
          <span class="aside">{{ keyWords.scopeHelp[each] }}</span>
        </span>
      </label>
    </fieldset>
  </FormDialog>
</template>

<style scoped>
fieldset {
  display: grid;
  gap: 10px;
  margin: 0;
  padding: 0;
  border: 0;
}

legend {
  margin-bottom: 8px;
  padding: 0;
  font-size: 13px;
  font-weight: 600;
}

.check {
  align-items: start;
}

.check input {
  margin-top: 2px;
}

.aside {
  display: block;
}
</style>
