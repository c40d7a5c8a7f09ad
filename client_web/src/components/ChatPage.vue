<script setup lang="ts">
import { computed, nextTick, ref, useTemplateRef, watch } from "vue";
import { useMediaQuery } from "../composables/useMediaQuery";
import { usePageVisible } from "../composables/usePageVisible";
import type { PublicConfig } from "../protocol/http";
import type { Chat } from "../stores/chat";
import { describePeer } from "../stores/peers";
import { Saved } from "../stores/saved";
import { words } from "../text/words";
import ChatPane from "./ChatPane.vue";
import ChatSidebar from "./ChatSidebar.vue";
import FramePanel from "./FramePanel.vue";
import IconButton from "./IconButton.vue";
import UnreadBadge from "./UnreadBadge.vue";

const { chat, config } = defineProps<{ chat: Chat; config: PublicConfig }>();
defineEmits<{ signIn: []; signOut: [] }>();

const lastOpened = new Saved<string>(`open:${chat.login.userId}`, "tab");
const target = ref(lastOpened.read() ?? config.defaultBot);
const peer = computed(() => describePeer(target.value, chat.users, config));
const listWanted = ref(false);
const framesOpen = ref(false);

const isPhone = useMediaQuery("(max-width: 719px)");
const isWide = useMediaQuery("(min-width: 1200px)");
const pageVisible = usePageVisible();
const showsChat = computed(() => !isPhone.value || !(listWanted.value || framesOpen.value));
const showsList = computed(() => {
  if (framesOpen.value) return isWide.value;
  return !isPhone.value || listWanted.value;
});

const root = useTemplateRef<HTMLElement>("root");

watch(
  () => config,
  ({ defaultBot, bots }) => {
    for (const id of [defaultBot, ...bots.map((bot) => bot.id)]) chat.conversations.list(id);
  },
  { immediate: true },
);
watch(
  () => (showsChat.value && pageVisible.value ? target.value : null),
  (inView) => chat.watch(inView),
  { immediate: true },
);

/** A control that hides its own pane would otherwise drop the keyboard's focus. */
async function focus(selector: string): Promise<void> {
  await nextTick();
  root.value?.querySelector<HTMLElement>(selector)?.focus();
}

function open(id: string): void {
  target.value = id;
  lastOpened.write(id);
  listWanted.value = false;
  // On a phone, focusing the text box would cover the chat with the keyboard.
  void focus(isPhone.value ? "[role=log]" : "textarea");
}

function showList(): void {
  listWanted.value = true;
  void focus("[aria-current=true]");
}

function toggleFrames(): void {
  framesOpen.value = !framesOpen.value;
  void focus(framesOpen.value ? "#frames" : "[aria-controls=frames]");
}
</script>

<template>
  <div ref="root" class="page" :class="{ phone: isPhone }">
    <ChatSidebar
      v-if="showsList"
      class="list"
      :chat="chat"
      :config="config"
      :current="target"
      @open="open"
      @sign-in="$emit('signIn')"
      @sign-out="$emit('signOut')"
    />
    <ChatPane
      v-if="showsChat"
      :key="target"
      class="chat"
      :chat="chat"
      :peer="peer"
      :mode="config.mode"
    >
      <template #leading>
        <IconButton
          v-if="isPhone"
          class="back"
          icon="back"
          :label="words.backToConversations"
          @click="showList"
        >
          <UnreadBadge class="elsewhere" :count="chat.conversations.unread.value" />
        </IconButton>
      </template>
      <template #actions>
        <IconButton
          icon="code"
          :label="words.frames.title"
          aria-controls="frames"
          :aria-expanded="framesOpen"
          @click="toggleFrames"
        />
      </template>
    </ChatPane>
    <FramePanel
      v-if="framesOpen"
      id="frames"
      class="frames"
      :log="chat.frameLog"
      @close="toggleFrames"
    />
  </div>
</template>

<style scoped>
.page {
  display: flex;
  height: 100%;
  overflow: hidden;
}

.list {
  flex: 0 0 clamp(260px, 25vw, 320px);
  border-right: 1px solid var(--line);
}

.chat {
  flex: 1;
}

.frames {
  flex: 0 0 clamp(340px, 31vw, 520px);
  border-left: 1px solid var(--line);
}

.page > * {
  min-width: 0;
}

.phone > .list,
.phone > .frames {
  flex: 1;
  border: 0;
}

.back {
  margin: 0 -6px 0 -10px;
}

.elsewhere {
  position: absolute;
  top: -2px;
  right: -2px;
}
</style>
