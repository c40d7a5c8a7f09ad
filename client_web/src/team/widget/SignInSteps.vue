<script setup lang="ts">
import { computed } from "vue";
import CopyField from "../parts/CopyField.vue";
import type { WidgetView } from "./types";
import { scriptTag } from "./widget";
import { widgetWords as own } from "./words";

const { bot, view } = defineProps<{ bot: string; view: WidgetView }>();

const steps = computed(() => {
  const request = [
    `curl ${new URL(`api/widgets/${bot}/logins`, view.script).href}`,
    '-H "Authorization: Bearer $FEIDA_API_KEY"',
    `-d '{"userId": "u42", "displayName": "Li Na", "fields": {"Order": "A-1001"}}'`,
  ];
  return [
    { label: own.value.onServer, text: request.join(" \\\n  ") },
    { label: own.value.inPage, text: scriptTag(view, ' data-user-id="u42" data-token="…"') },
    { label: own.value.onSignOut, text: "Feida.signOut()" },
  ];
});
</script>

<template>
  <p class="aside">{{ own.signInHelp }}</p>
  <div v-for="step in steps" :key="step.text">
    <p class="step">{{ step.label }}</p>
    <CopyField v-bind="step" />
  </div>
</template>

<style scoped>
.step {
  margin-bottom: 6px;
  font-size: 14px;
}
</style>
