<script setup lang="ts">
import { computed, ref, useTemplateRef } from "vue";
import { useFileDrop } from "../composables/useFileDrop";
import type { Conversation } from "../protocol/types";
import type { Chat } from "../stores/chat";
import { isGoneBot, type Peer } from "../stores/peers";
import { language } from "../stores/preferences";
import { endedText } from "../text/notices";
import { words } from "../text/words";
import IconButton from "./base/IconButton.vue";
import ChatHeader from "./ChatHeader.vue";
import ChatWelcome from "./ChatWelcome.vue";
import ChatComposer from "./composer/ChatComposer.vue";
import EndedNote from "./groups/EndedNote.vue";
import GroupDialog from "./groups/GroupDialog.vue";
import HandOffBar from "./handOff/HandOffBar.vue";
import MessageList from "./messages/MessageList.vue";
import SuggestedQuestions from "./SuggestedQuestions.vue";

/** One chat. Give it a key, as it does not follow a change of conversation. */
const { chat, conversation } = defineProps<{
  chat: Chat;
  conversation: Conversation;
  /** As in the widget: there is no list of chats, and the reader is a customer. */
  alone?: boolean;
}>();
defineEmits<{ profile: [userId: string]; hide: [] }>();

const { target } = conversation;
const timeline = chat.messages.timeline(conversation);
const peer = computed(() => chat.peers.of(conversation));
const isNew = computed(() => timeline.entries.value.length === 0);
/** Why the chat takes no more messages, if it does not. */
const ended = computed(() => {
  if (isGoneBot(peer.value)) return words.value.botGone;
  if (!chat.groups.hasEnded(target)) return "";
  return endedText(chat.conversations.get(target)?.last, chat.userId);
});
const groupInfoOpen = ref(false);

const list = useTemplateRef<{ scrollToEnd: () => void }>("list");
const composer = useTemplateRef<{
  attach: (files: File[]) => void;
  ask: (question: string, bot: Peer) => void;
  offerFocus: () => void;
}>("composer");
const { depth: dragging, handlers } = useFileDrop((files) => composer.value?.attach(files));
const ask = (question: string, bot = peer.value) => composer.value?.ask(question, bot);

/** Those not asked yet, until the user asks something of their own, or for a person. */
const suggestions = computed(() => {
  if (timeline.entries.value.some(({ notice }) => notice)) return [];
  const offered = peer.value.bot?.suggestions[language.value] ?? [];
  const asked = timeline.entries.value
    .filter(({ from }) => from !== target)
    .map(({ content }) => content.searchableContent);
  if (!timeline.complete.value || asked.some((text) => !offered.includes(text))) return [];
  return offered.filter((question) => !asked.includes(question));
});
</script>

<template>
  <main class="pane" v-on="handlers">
    <slot name="header"
      ><ChatHeader :chat="chat" :peer="peer">
        <template #leading><slot name="leading" /></template>
        <template #actions>
          <IconButton
            v-if="peer.kind === 'group' && !ended"
            icon="group"
            :label="words.groups.info"
            @click="groupInfoOpen = true"
          />
          <IconButton
            v-if="peer.kind === 'person' && !chat.isGuest"
            icon="person"
            :label="words.people.profileOf(peer.name)"
            @click="$emit('profile', target)"
          />
          <slot name="actions" />
        </template> </ChatHeader
    ></slot>
    <p v-if="chat.state.value === 'reconnecting'" class="offline" role="alert">
      {{ words.connectionLost }}
      <button class="link-button" @click="chat.connection.wake()">{{ words.reconnectNow }}</button>
    </p>
    <MessageList
      ref="list"
      :chat="chat"
      :timeline="timeline"
      :peer="peer"
      @ask="ask"
      @profile="$emit('profile', $event)"
    >
      <template #start>
        <ChatWelcome :peer="peer" :is-new="isNew" :for-customers="alone">
          <SuggestedQuestions v-if="isNew" :questions="suggestions" look="cards" @ask="ask" />
        </ChatWelcome>
      </template>
      <template #end>
        <SuggestedQuestions v-if="!isNew" :questions="suggestions" look="chips" @ask="ask" />
      </template>
    </MessageList>
    <HandOffBar v-if="peer.bot" :chat="chat" :bot="target" @done="composer?.offerFocus()" />
    <EndedNote v-if="ended" :text="ended" :can-hide="!alone" @hide="$emit('hide')" />
    <ChatComposer
      v-else
      ref="composer"
      :chat="chat"
      :conversation="conversation"
      @sent="list?.scrollToEnd()"
    />
    <p v-if="dragging && !ended" class="drop">{{ words.media.drop }}</p>
    <GroupDialog
      v-if="groupInfoOpen && !ended"
      :chat="chat"
      :group-id="target"
      @profile="$emit('profile', $event)"
      @close="groupInfoOpen = false"
    />
  </main>
</template>

<style scoped>
.pane {
  position: relative;
  display: flex;
  flex-direction: column;
  container-type: inline-size;
}

.offline {
  padding: 8px 16px;
  background: var(--warning-surface);
  color: var(--warning);
  font-size: 13.5px;
  text-align: center;
}

.drop {
  position: absolute;
  inset: 10px;
  display: grid;
  place-items: center;
  border: 2px dashed var(--accent-text);
  border-radius: 18px;
  background: var(--selected);
  color: var(--accent-text);
  font-size: 18px;
  font-weight: 600;
  opacity: 0.94;
  pointer-events: none;
}
</style>
