<script setup lang="ts">
import { ref } from "vue";
import { useRouter } from "vue-router";
import FailureNote from "../../components/base/FailureNote.vue";
import TextField from "../../components/base/TextField.vue";
import { language } from "../../stores/preferences";
import { api } from "../api";
import FormDialog from "../parts/FormDialog.vue";
import { useTask } from "../requests";
import { toast } from "../toast";
import type { BotView } from "./profile";
import { botWords as say } from "./words";

const { bot } = defineProps<{ bot: BotView }>();
const router = useRouter();
const typed = ref("");
const exporting = useTask();

const exportKnowledge = () =>
  exporting.run(() => api.download("knowledge/export", { bot: bot.id, format: "jsonl" }));

async function remove(): Promise<void> {
  await api.delete(`bots/${bot.id}`);
  toast(say.value.removed);
  await router.replace("/bots");
}
</script>

<template>
  <FormDialog danger :title="say.remove" :verb="say.remove" :act="remove">
    <p>{{ say.removeWarning(bot.name[language]) }}</p>
    <button
      type="button"
      class="button plain small"
      :aria-busy="exporting.busy"
      @click="exportKnowledge"
    >
      {{ say.exportFirst }}
    </button>
    <FailureNote v-if="exporting.problem">{{ exporting.problem }}</FailureNote>
    <TextField
      v-model="typed"
      :label="say.typeId(bot.id)"
      :title="say.typeId(bot.id)"
      :pattern="bot.id"
      required
      autofocus
    />
  </FormDialog>
</template>
