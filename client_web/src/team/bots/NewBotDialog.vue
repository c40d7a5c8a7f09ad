<script setup lang="ts">
import { computed, ref } from "vue";
import { useRouter } from "vue-router";
import TextField from "../../components/base/TextField.vue";
import type { HttpError } from "../../protocol/http";
import { api } from "../api";
import { chosenBot, refreshBots } from "../chosenBot";
import FormDialog from "../parts/FormDialog.vue";
import { teamWords } from "../words";
import { botWords as say } from "./words";

const router = useRouter();
const name = ref("");
const typedId = ref<string | null>(null);
const id = computed({
  get: () =>
    typedId.value ?? (name.value.toLowerCase().match(/[a-z0-9]+/g) ?? []).join("-").slice(0, 32),
  set: (text: string) => (typedId.value = text),
});

async function add(): Promise<void> {
  await api.post("bots", { id: id.value, name: name.value });
  await refreshBots();
  chosenBot.value = id.value;
  await router.push(`/bots/${id.value}`);
}

const explain = ({ message }: HttpError) =>
  /already|another id|belongs to/.test(message) ? say.value.idTaken : undefined;
</script>

<template>
  <FormDialog :title="say.add" :verb="teamWords.add" :act="add" :explain="explain">
    <TextField v-model="name" :label="say.labels.name" maxlength="64" required autofocus />
    <TextField
      v-model="id"
      :label="say.id"
      :help="say.idHelp"
      pattern="(?!guest-|new$)[a-z0-9][a-z0-9_\-]*"
      maxlength="32"
      required
    />
    <p class="aside">{{ say.startsHidden }}</p>
  </FormDialog>
</template>
