<script setup lang="ts">
import { api } from "../api";
import LoadState from "../parts/LoadState.vue";
import ScreenFrame from "../parts/ScreenFrame.vue";
import { useLoad } from "../requests";
import RulesForm from "./RulesForm.vue";
import { ruleWords } from "./ruleWords";
import type { Rules } from "./types";

const loaded = useLoad(() => api.get<Rules>("desk/rules"));
</script>

<template>
  <ScreenFrame :lead="ruleWords.lead">
    <LoadState v-slot="{ data }" :loaded="loaded"><RulesForm :saved="data" /></LoadState>
  </ScreenFrame>
</template>
