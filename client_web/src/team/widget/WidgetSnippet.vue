<script setup lang="ts">
import LoadState from "../parts/LoadState.vue";
import SiteSettings from "./SiteSettings.vue";
import { useWidget } from "./widget";

/** A bot's allowed sites and script tag. Give it a key, as it does not follow a change of bot. */
const { bot } = defineProps<{ bot: string }>();
const { loaded, change } = useWidget(bot);
</script>

<template>
  <LoadState v-slot="{ data }" :loaded="loaded">
    <SiteSettings :view="data" :change="change" />
  </LoadState>
</template>
