<script setup lang="ts">
import { language, theme } from "../../stores/preferences";
import { words } from "../../text/words";
import IconButton from "./IconButton.vue";

const switchLanguage = () => (language.value = language.value === "en" ? "zh" : "en");
const switchTheme = () => (theme.value = theme.value === "dark" ? "light" : "dark");
</script>

<template>
  <IconButton
    :label="words.otherLanguage"
    :lang="language === 'en' ? 'zh-CN' : 'en'"
    @click="switchLanguage"
  >
    {{ language === "en" ? "中" : "EN" }}
  </IconButton>
  <IconButton
    :label="theme === 'dark' ? words.lightTheme : words.darkTheme"
    :icon="theme === 'dark' ? 'sun' : 'moon'"
    @click="switchTheme"
  />
</template>
