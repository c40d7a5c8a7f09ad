<script setup lang="ts">
import { useTemplateRef } from "vue";
import { DEFAULT_BOT } from "../chosenBot";
import LoadState from "../parts/LoadState.vue";
import SiteSettings from "../widget/SiteSettings.vue";
import { useWidget } from "../widget/widget";
import { type Committing } from "./setup";
import { setupWords as say } from "./words";

const { loaded, change } = useWidget(DEFAULT_BOT);
const sites = useTemplateRef<Committing>("sites");

defineExpose({ commit: async () => (await sites.value?.commit?.()) ?? true });
</script>

<template>
  <div class="stack">
    <LoadState v-slot="{ data }" :loaded="loaded">
      <SiteSettings ref="sites" :view="data" :change="change" />
      <p class="aside">{{ say.moreWidget }}</p>
    </LoadState>
  </div>
</template>
