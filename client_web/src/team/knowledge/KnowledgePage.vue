<script setup lang="ts">
import { ref } from "vue";
import { useRoute, useRouter } from "vue-router";
import AppIcon from "../../components/base/AppIcon.vue";
import { api } from "../api";
import { chosenBot } from "../chosenBot";
import BotPicker from "../parts/BotPicker.vue";
import ScreenFrame from "../parts/ScreenFrame.vue";
import { toast } from "../toast";
import { changed } from "./browse/changes";
import ExportDialog from "./browse/ExportDialog.vue";
import KnowledgeTabs from "./browse/KnowledgeTabs.vue";
import FaqDialog from "./FaqDialog.vue";
import { explain } from "./reasons";
import type { Faq } from "./types";
import { knowledgeWords as say } from "./words";

defineProps<{ tab?: string }>();
const [route, router] = [useRoute(), useRouter()];
const dialog = ref<"faq" | "export" | null>(null);
const source = () => (typeof route.query.source === "string" ? route.query.source : "");

async function addFaq(entry: Faq): Promise<void> {
  await api.post("knowledge/items", entry, { bot: chosenBot.value });
  changed();
  toast(say.value.faqAdded);
}
</script>

<template>
  <ScreenFrame :lead="say.lead">
    <template #actions>
      <BotPicker @change="router.replace({ query: {} })" />
      <button class="button plain small" @click="dialog = 'export'">
        <AppIcon name="download" :size="17" />{{ say.export }}
      </button>
      <button class="button small" @click="dialog = 'faq'">
        <AppIcon name="plus" :size="17" />{{ say.addFaq }}
      </button>
    </template>
    <KnowledgeTabs :key="chosenBot" :bot="chosenBot" :tab="tab" :source="source()" />
    <FaqDialog v-if="dialog === 'faq'" :save="addFaq" :explain="explain" @close="dialog = null" />
    <ExportDialog
      v-if="dialog === 'export'"
      :bot="chosenBot"
      :source="source()"
      @close="dialog = null"
    />
  </ScreenFrame>
</template>
