<script setup lang="ts">
import { useDocumentVisibility, useMediaQuery } from "@vueuse/core";
import { computed, nextTick, ref, shallowRef, useTemplateRef, watch } from "vue";
import { singleChat, type Conversation } from "../protocol/types";
import type { Chat } from "../stores/chat";
import { isGoneBot } from "../stores/peers";
import { words } from "../text/words";
import ChatPane from "./ChatPane.vue";
import ChatSidebar from "./ChatSidebar.vue";
import FramePanel from "./FramePanel.vue";
import IconButton from "./base/IconButton.vue";
import UnreadBadge from "./base/UnreadBadge.vue";
import NewGroupDialog from "./groups/NewGroupDialog.vue";
import OwnProfileDialog from "./people/OwnProfileDialog.vue";
import ProfileDialog from "./people/ProfileDialog.vue";

const { chat } = defineProps<{ chat: Chat }>();
defineEmits<{ signIn: []; signOut: [] }>();

function defaultChat(): Conversation | null {
  const { defaultBot } = chat.config();
  return defaultBot ? singleChat(defaultBot) : null;
}

const current = shallowRef(chat.storage.opened.read() ?? defaultChat());
const view = ref<"chats" | "contacts">("chats");
const profile = ref<string | null>(null);
const makingGroup = ref(false);
const listWanted = ref(false);
const framesOpen = ref(false);

const isPhone = useMediaQuery("(max-width: 719px)");
const isWide = useMediaQuery("(min-width: 1200px)");
const visibility = useDocumentVisibility();
const onList = computed(() => listWanted.value || !current.value);
const showsChat = computed(() => !isPhone.value || !(onList.value || framesOpen.value));
const showsList = computed(() => {
  if (framesOpen.value) return isWide.value;
  return !isPhone.value || onList.value;
});

const root = useTemplateRef<HTMLElement>("root");

watch(
  () => chat.config(),
  ({ defaultBot, bots }, before) => {
    const ids = bots.map((bot) => bot.id);
    for (const id of defaultBot ? [defaultBot, ...ids] : ids)
      chat.conversations.list(singleChat(id));
    for (const { id } of before?.bots ?? []) {
      if (!ids.includes(id)) chat.conversations.unlistIfEmpty(id);
    }
    // An open chat stays open if it has messages, and then says that its bot is gone.
    const open = current.value;
    const isListed = open && chat.conversations.get(open.target);
    if (!isListed && (before || !open || isGoneBot(chat.peers.of(open)))) select(defaultChat());
  },
  { immediate: true },
);
watch(
  () => (showsChat.value && visibility.value === "visible" ? current.value : null),
  (inView) => chat.watch(inView),
  { immediate: true },
);

/** A control that hides its own pane would otherwise drop the keyboard's focus. */
async function focus(selector: string): Promise<void> {
  await nextTick();
  root.value?.querySelector<HTMLElement>(selector)?.focus();
}

function select(conversation: Conversation | null): void {
  current.value = conversation;
  chat.storage.opened.write(conversation);
}

function open(conversation: Conversation): void {
  select(conversation);
  view.value = "chats";
  profile.value = null;
  makingGroup.value = false;
  listWanted.value = false;
  // On a phone, focusing the text box would cover the chat with the keyboard.
  void focus(isPhone.value ? "[role=log]" : "textarea");
}

function showList(): void {
  listWanted.value = true;
  void focus("[aria-current=true]");
}

function hide(conversation: Conversation): void {
  chat.hide(conversation);
  select(defaultChat());
  showList();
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
      v-model:view="view"
      class="list"
      :chat="chat"
      :current="current?.target"
      @open="open"
      @profile="profile = $event"
      @new-group="makingGroup = true"
      @sign-in="$emit('signIn')"
      @sign-out="$emit('signOut')"
    />
    <ChatPane
      v-if="showsChat && current"
      :key="current.target"
      class="chat"
      :chat="chat"
      :conversation="current"
      @profile="profile = $event"
      @hide="hide(current)"
    >
      <template #leading>
        <IconButton
          v-if="isPhone"
          class="back"
          icon="back"
          :label="words.backToConversations"
          @click="showList"
        >
          <UnreadBadge
            class="elsewhere"
            :count="chat.conversations.unread.value + chat.contacts.pending.value.length"
          />
        </IconButton>
      </template>
      <template #actions>
        <IconButton
          v-if="isPhone && chat.isGuest"
          icon="signIn"
          :label="words.signIn"
          @click="$emit('signIn')"
        />
        <IconButton
          icon="code"
          :label="words.frames.title"
          aria-controls="frames"
          :aria-expanded="framesOpen"
          @click="toggleFrames"
        />
      </template>
    </ChatPane>
    <main v-else-if="showsChat" class="chat none aside">{{ words.noBots }}</main>
    <FramePanel
      v-if="framesOpen"
      id="frames"
      class="frames"
      :log="chat.frameLog"
      @close="toggleFrames"
    />
    <OwnProfileDialog v-if="profile === chat.userId" :chat="chat" @close="profile = null" />
    <ProfileDialog
      v-else-if="profile !== null"
      :chat="chat"
      :user-id="profile"
      @message="open(singleChat(profile))"
      @close="profile = null"
    />
    <NewGroupDialog v-if="makingGroup" :chat="chat" @created="open" @close="makingGroup = false" />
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

.none {
  display: grid;
  place-items: center;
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

.page .back {
  grid-auto-flow: column;
  width: auto;
  margin: 0 -6px 0 -10px;
  padding: 0 8px;
}

.elsewhere {
  margin-left: -2px;
}
</style>
