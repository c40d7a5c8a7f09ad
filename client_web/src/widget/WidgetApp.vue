<script setup lang="ts">
import { computed, nextTick, ref, watch, watchEffect } from "vue";
import ChatPane from "../components/ChatPane.vue";
import { usePagePreferences } from "../composables/usePagePreferences";
import { singleChat } from "../protocol/types";
import { imposed, language, theme } from "../stores/preferences";
import { words } from "../text/words";
import { paletteOf } from "./palette";
import type { Visit } from "./visit";
import WidgetHeader from "./WidgetHeader.vue";
import { widgetWords as own } from "./words";

const { visit } = defineProps<{ visit: Visit }>();
const { bot, host, state, chat, problem } = visit;

/** A frame that loaded only to count unread replies draws nothing. */
const hasOpened = ref(false);
const face = computed(() => chat.value?.config().bots.find(({ id }) => id === bot));
const header = computed(() => {
  const staff = chat.value?.handOffs.of(bot)?.staff;
  if (staff) return { icon: "headset", title: staff, detail: words.value.handOff.staff } as const;
  if (!chat.value || !face.value) return { icon: "chat", title: own.value.title } as const;
  const detail = own.value.mode[chat.value.config().mode];
  return { icon: "bot", title: face.value.name[language.value], detail } as const;
});
const close = () => host?.tell({ type: "close" });

watchEffect(() => {
  const wanted = state.value;
  imposed.language = (["en", "zh"] as const).find((each) => each === wanted?.language);
  imposed.theme = (["light", "dark"] as const).find((each) => each === wanted?.theme);
  if (wanted?.open) hasOpened.value = true;
});
usePagePreferences();
watchEffect(() => {
  document.title = header.value.title;
  const colour = state.value?.colour ?? "";
  if (!/^#[\da-f]{6}$/i.test(colour)) return;
  for (const [name, value] of Object.entries(paletteOf(colour, theme.value))) {
    document.documentElement.style.setProperty(name, value);
  }
});

/** Only once the host has handed the focus over. On a phone, the keyboard would cover the chat. */
async function takeFocus(): Promise<void> {
  await nextTick();
  if (!host || !state.value?.open || !document.hasFocus()) return;
  const wanted = matchMedia("(pointer: fine)").matches ? ".composer textarea" : "[role=log]";
  (document.querySelector<HTMLElement>(wanted) ?? document.querySelector("button"))?.focus();
}
watch(() => state.value?.open, takeFocus);

addEventListener("keydown", ({ key, isComposing, defaultPrevented }) => {
  const isTaken = isComposing || defaultPrevented || document.querySelector("dialog[open]");
  if (key === "Escape" && !isTaken) close();
});
</script>

<template>
  <ChatPane
    v-if="chat && hasOpened"
    :key="chat.login.token"
    class="widget"
    :chat="chat"
    :conversation="singleChat(bot)"
    alone
  >
    <template #header><WidgetHeader v-bind="header" :closable="!!host" @close="close" /></template>
  </ChatPane>
  <main v-else class="widget waiting">
    <WidgetHeader v-if="state || problem" v-bind="header" :closable="!!host" @close="close" />
    <div v-if="problem" class="middle">
      <p role="alert">{{ own.problem[problem] }}</p>
      <button class="button plain" @click="visit.restart()">{{ words.tryAgain }}</button>
    </div>
    <div v-else class="middle">
      <span class="spinner" role="status" :aria-label="words.loading" />
    </div>
  </main>
</template>

<style>
html {
  overscroll-behavior: none;
}

/* Seen only where the script cannot run, or takes very long to come. */
.not-started {
  padding: 48px 24px;
  text-align: center;
  animation: unseen 8s step-end !important;
}

@keyframes unseen {
  from {
    opacity: 0;
  }
}
</style>

<style scoped>
.widget {
  --bot-avatar: var(--accent);
  --on-bot-avatar: var(--on-accent);
  height: 100%;
}

.waiting {
  display: flex;
  flex-direction: column;
}

.middle {
  display: grid;
  justify-items: center;
  gap: 16px;
  margin: auto;
  padding: 24px;
  color: var(--text-muted);
  text-align: center;
}
</style>
