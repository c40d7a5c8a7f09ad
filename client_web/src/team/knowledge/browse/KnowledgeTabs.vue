<script setup lang="ts">
import { computed, useTemplateRef } from "vue";
import { api } from "../../api";
import { chosenBot, DEFAULT_BOT } from "../../chosenBot";
import { useLoad } from "../../requests";
import KnowledgeUpload from "../KnowledgeUpload.vue";
import NoteBar from "../NoteBar.vue";
import { knowledgeWords as say } from "../words";
import BlockList from "./BlockList.vue";
import { changed, changes } from "./changes";
import EditList from "./EditList.vue";
import ImportList from "./ImportList.vue";
import ItemList from "./ItemList.vue";
import SiteList from "./SiteList.vue";
import SourceList from "./SourceList.vue";

const { bot, tab } = defineProps<{ bot: string; tab?: string; source: string }>();
const shown = computed(() => Object.keys(say.value.tabs).find((key) => key === tab) ?? "sources");
const upload = useTemplateRef("upload");
const conflicts = useLoad(
  async () => (await api.get<{ total: number }>("knowledge/conflicts", { bot, limit: 1 })).total,
  [changes],
);
</script>

<template>
  <NoteBar v-if="bot === 'guide'">
    {{ say.guide }}
    <template #action>
      <button class="link-button" @click="chosenBot = DEFAULT_BOT">{{ say.useAssistant }}</button>
    </template>
  </NoteBar>
  <KnowledgeUpload v-else ref="upload" :bot="bot" @imported="changed" />
  <NoteBar v-if="conflicts.data && shown !== 'edits'" warning>
    {{ say.conflictsNote(conflicts.data) }}
    <template #action>
      <RouterLink class="link-button" to="/knowledge/edits">{{ say.review }}</RouterLink>
    </template>
  </NoteBar>
  <nav :aria-label="say.views">
    <RouterLink
      v-for="(label, key) in say.tabs"
      :key="key"
      class="tab"
      :to="`/knowledge/${key}`"
      :aria-current="key === shown ? 'page' : undefined"
    >
      {{ label }}
    </RouterLink>
  </nav>
  <SourceList v-if="shown === 'sources'" :bot="bot" />
  <ItemList v-else-if="shown === 'entries'" :bot="bot" :source="source" />
  <SiteList v-else-if="shown === 'sites'" :bot="bot" @syncing="upload?.follow($event)" />
  <template v-else-if="shown === 'edits'">
    <EditList
      v-if="conflicts.data !== null || !conflicts.busy"
      :bot="bot"
      :conflicts="conflicts.data ?? 0"
    />
  </template>
  <BlockList v-else-if="shown === 'blocked'" :bot="bot" />
  <ImportList v-else :bot="bot" />
</template>

<style scoped>
nav {
  display: flex;
  flex-wrap: wrap;
  gap: 0 22px;
  border-bottom: 1px solid var(--line);
}

.tab {
  margin-bottom: -1px;
  padding: 8px 0;
  border-bottom: 2px solid transparent;
  color: var(--text-muted);
  font-size: 14px;
  font-weight: 600;
  text-decoration: none;
}

.tab:hover {
  color: var(--text);
}

.tab[aria-current] {
  border-color: var(--accent-text);
  color: var(--accent-text);
}

a.link-button {
  color: inherit;
}
</style>
