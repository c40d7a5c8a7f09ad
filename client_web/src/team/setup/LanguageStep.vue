<script setup lang="ts">
import { ref } from "vue";
import FormField from "../../components/base/FormField.vue";
import { language } from "../../stores/preferences";
import { timeZone as zone } from "../../text/time";
import { api } from "../api";
import { DEFAULT_BOT, refreshBots } from "../chosenBot";
import ChoiceCards from "../parts/ChoiceCards.vue";
import LoadState from "../parts/LoadState.vue";
import { useLoad } from "../requests";
import { type Language } from "./setup";
import { setupWords as say } from "./words";

interface Rules {
  timeZone: string;
  hours: unknown;
}

// Each in itself, for someone who cannot read the other.
const LANGUAGES: { key: Language; title: string; note: string }[] = [
  { key: "zh", title: "简体中文", note: "界面使用中文" },
  { key: "en", title: "English", note: "Screens are in English" },
];

const botLanguage = ref("auto");
const usesZone = ref(false);

const loaded = useLoad(async () => {
  const [bot, rules] = await Promise.all([
    api.get<{ language: string }>(`bots/${DEFAULT_BOT}`),
    api.get<Rules>("desk/rules"),
  ]);
  botLanguage.value = bot.language;
  // Hours that someone has set must not move because an admin is travelling.
  usesZone.value = rules.timeZone === "UTC" && rules.hours === null;
  return { botLanguage: bot.language, zone: rules.timeZone };
});

async function commit(): Promise<boolean> {
  await api.patch("setup", { language: language.value });
  if (loaded.data && botLanguage.value !== loaded.data.botLanguage) {
    await api.patch(`bots/${DEFAULT_BOT}`, { language: botLanguage.value });
    await refreshBots();
  }
  if (loaded.data && usesZone.value && zone !== loaded.data.zone) {
    await api.put("desk/rules", { ...(await api.get<Rules>("desk/rules")), timeZone: zone });
  }
  return true;
}

defineExpose({ commit });
</script>

<template>
  <div class="stack">
    <ChoiceCards v-model="language" :label="say.teamLanguage" :options="LANGUAGES" />
    <LoadState v-slot="{ data }" :loaded="loaded">
      <FormField v-slot="field" :label="say.botLanguage">
        <select v-model="botLanguage" v-bind="field">
          <option v-for="(name, key) in say.botLanguages" :key="key" :value="key">
            {{ name }}
          </option>
        </select>
      </FormField>
      <label v-if="zone !== data.zone" class="check">
        <input v-model="usesZone" type="checkbox" />{{ say.useZone(zone) }}
      </label>
    </LoadState>
  </div>
</template>
