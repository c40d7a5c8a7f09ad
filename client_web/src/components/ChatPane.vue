<script setup lang="ts">
import { computed, ref, useTemplateRef, watch } from "vue";
import type { PublicConfig } from "../protocol/http";
import type { Chat } from "../stores/chat";
import type { Peer } from "../stores/peers";
import { language } from "../stores/preferences";
import { words } from "../text/words";
import AppIcon from "./AppIcon.vue";
import ChatWelcome from "./ChatWelcome.vue";
import MessageComposer from "./MessageComposer.vue";
import MessageList from "./MessageList.vue";
import PeerAvatar from "./PeerAvatar.vue";
import SuggestedQuestions from "./SuggestedQuestions.vue";

/** One chat. Give it a key, as it does not follow a change of peer. */
const { chat, peer } = defineProps<{ chat: Chat; peer: Peer; mode: PublicConfig["mode"] }>();

const timeline = chat.timeline(peer.id);
const list = useTemplateRef<{ scrollToEnd: () => void }>("list");
const composer = useTemplateRef<{ offerFocus: () => void }>("composer");
const isNew = computed(() => timeline.entries.value.length === 0);
const draft = ref(chat.drafts.get(peer.id) ?? "");
watch(draft, (text) => chat.drafts.set(peer.id, text));

/** Those not asked yet, until the user asks something of their own. */
const suggestions = computed(() => {
  const offered = peer.bot?.suggestions[language.value] ?? [];
  const asked = timeline.entries.value
    .filter(({ from }) => from !== peer.id)
    .map(({ content }) => content.searchableContent);
  if (!timeline.complete.value || asked.some((text) => !offered.includes(text))) return [];
  return offered.filter((question) => !asked.includes(question));
});

function send(text: string): void {
  chat.outbox.send(peer.id, text);
  list.value?.scrollToEnd();
  // A suggestion that was clicked is about to vanish, and the focus with it.
  composer.value?.offerFocus();
}
</script>

<template>
  <main class="pane">
    <header>
      <slot name="leading" />
      <PeerAvatar :peer="peer" :size="38" />
      <div class="title">
        <div class="name">
          <h2 class="truncate">{{ peer.name }}</h2>
          <span v-if="peer.isBot" class="tag">{{ words.bot }}</span>
        </div>
        <p v-if="peer.isBot" class="detail mode">
          <AppIcon :name="mode === 'model' ? 'spark' : 'book'" :size="14" />
          {{ words.mode[mode] }}
        </p>
        <p v-else class="detail truncate">@{{ peer.id }}</p>
      </div>
      <slot name="actions" />
    </header>
    <p v-if="chat.state.value === 'reconnecting'" class="offline" role="alert">
      {{ words.connectionLost }}
      <button class="link-button" @click="chat.connection.wake()">{{ words.reconnectNow }}</button>
    </p>
    <MessageList
      ref="list"
      :timeline="timeline"
      :peer="peer"
      :user-id="chat.login.userId"
      @retry="chat.outbox.retry($event)"
      @discard="chat.outbox.remove($event)"
    >
      <template #start>
        <ChatWelcome :peer="peer" :is-new="isNew">
          <SuggestedQuestions v-if="isNew" :questions="suggestions" :compact="false" @ask="send" />
        </ChatWelcome>
      </template>
      <template #end>
        <SuggestedQuestions v-if="!isNew" :questions="suggestions" compact @ask="send" />
      </template>
    </MessageList>
    <MessageComposer
      ref="composer"
      v-model="draft"
      :placeholder="peer.isBot ? words.askPlaceholder : words.messagePlaceholder"
      @send="send"
    />
  </main>
</template>

<style scoped>
.pane {
  display: flex;
  flex-direction: column;
  container-type: inline-size;
}

header {
  display: flex;
  flex: none;
  align-items: center;
  gap: 12px;
  min-height: var(--header-height);
  padding: 6px 12px 6px 20px;
  border-bottom: 1px solid var(--line);
}

.title {
  flex: 1;
  min-width: 0;
  line-height: 1.35;
}

.name {
  display: flex;
  align-items: center;
  gap: 8px;
}

h2 {
  font-size: 16px;
}

.tag {
  flex: none;
  padding: 1px 7px;
  border-radius: 6px;
  background: var(--selected);
  color: var(--accent-text);
  font-size: 11px;
  font-weight: 600;
}

.detail {
  color: var(--text-muted);
  font-size: 12.5px;
}

.mode {
  display: flex;
  align-items: center;
  gap: 5px;
}

.offline {
  padding: 8px 16px;
  background: var(--warning-surface);
  color: var(--warning);
  font-size: 13.5px;
  text-align: center;
}

@container (max-width: 480px) {
  header {
    gap: 10px;
    padding-inline: 14px 6px;
  }

  .mode {
    font-size: 12px;
    line-height: 1.25;
  }

  .mode svg {
    display: none;
  }
}
</style>
