<script setup lang="ts">
import { useEventListener } from "@vueuse/core";
import { ref, useTemplateRef, watchEffect } from "vue";
import { language, theme } from "../../stores/preferences";
import { readAll, write } from "../../widget/hostStorage";
import { TAB, type FromFrame, type ToFrame } from "../../widget/messages";
import type { Look } from "./types";
import { widgetWords as own } from "./words";

/** Plays the host to the real frame, with settings that need not be saved yet. */
const { bot, look, guests } = defineProps<{ bot: string; look: Look; guests: boolean }>();

const PREFIX = `feida:${location.pathname}:preview:`;
const frame = useTemplateRef<HTMLIFrameElement>("frame");
const attempt = ref(0);

function post(message: ToFrame): void {
  frame.value?.contentWindow?.postMessage(message, location.origin);
}

function postState(): void {
  const spoken = look.language === "auto" ? language.value : look.language;
  const shown = { colour: look.colour, language: spoken, theme: theme.value };
  post({ type: "state", open: true, guests, name: own.value.preview, ...shown });
}

function onMessage({ source, origin, data }: MessageEvent<FromFrame>): void {
  if (source !== frame.value?.contentWindow || origin !== location.origin) return;
  if (data.type === "restart") attempt.value++;
  // Its guest lasts for this tab only.
  if (data.type === "store") write(PREFIX, TAB + data.key, data.value);
  if (data.type !== "ready") return;
  postState();
  post({ type: "start", saved: readAll(PREFIX + TAB) });
}

watchEffect(postState);
useEventListener("message", onMessage);
</script>

<template>
  <figure>
    <iframe :key="attempt" ref="frame" :src="`widget?bot=${bot}`" :title="own.preview" />
    <figcaption class="aside">{{ own.previewHelp }}</figcaption>
  </figure>
</template>

<style scoped>
figure {
  display: grid;
  grid-template-columns: minmax(0, 400px);
  justify-content: center;
  gap: 8px;
  margin: 0;
  text-align: center;
}

iframe {
  width: 100%;
  height: clamp(420px, 100vh - 170px, 620px);
  border: 1px solid var(--line);
  border-radius: 16px;
  box-shadow: var(--shadow);
}
</style>
