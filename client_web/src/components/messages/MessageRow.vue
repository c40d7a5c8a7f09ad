<script setup lang="ts">
import { computed, ref } from "vue";
import type { Chat } from "../../stores/chat";
import type { Peer } from "../../stores/peers";
import type { Receipt } from "../../stores/receipts";
import type { Entry } from "../../stores/timeline";
import { words } from "../../text/words";
import ConfirmDialog from "../base/ConfirmDialog.vue";
import IconButton from "../base/IconButton.vue";
import PeerAvatar from "../base/PeerAvatar.vue";
import SuggestedQuestions from "../SuggestedQuestions.vue";
import AnswerSources from "./AnswerSources.vue";
import AnswerThumbs from "./AnswerThumbs.vue";
import MessageBubble from "./MessageBubble.vue";
import MessageStatus from "./MessageStatus.vue";

/** `peer` is the chat's other side, which for a group is not the author. */
const { chat, peer, entry } = defineProps<{
  chat: Chat;
  peer: Peer;
  entry: Entry;
  receipt?: Receipt;
  startsRun: boolean;
  showsStatus: boolean;
  answersUser: boolean;
}>();
defineEmits<{ profile: [userId: string]; ask: [question: string, bot: Peer] }>();

const own = computed(() => entry.from === chat.userId);
const author = computed((): Peer => {
  const { from, staff } = entry;
  return staff
    ? { id: staff, kind: "person", name: staff, publicName: staff }
    : chat.peers.user(from);
});
const inGroup = computed(() => peer.kind === "group");
const recalling = ref(false);
const mayRecall = computed(() => {
  if (!inGroup.value) return own.value && peer.kind === "person";
  return own.value ? !chat.groups.hasEnded(peer.id) : chat.groups.moderates(peer.id);
});
const mayAskAuthor = computed(() => {
  const isMember = chat.groups.members(peer.id)?.some(({ memberId }) => memberId === entry.from);
  return !!author.value.bot && (!inGroup.value || isMember);
});
</script>

<template>
  <article
    class="message"
    :class="{ own, first: startsRun }"
    :data-state="entry.state"
    :aria-busy="entry.state === 'streaming'"
  >
    <div v-if="!own" class="gutter">
      <PeerAvatar v-if="startsRun" :peer="author" :size="30" />
    </div>
    <div class="body">
      <button
        v-if="inGroup && startsRun && !own"
        class="sender truncate"
        @click="$emit('profile', author.id)"
      >
        {{ author.name }}
        <span v-if="author.kind === 'bot'" class="tag">{{ words.bot }}</span>
      </button>
      <span v-else-if="entry.staff && startsRun" class="sender truncate">{{ entry.staff }}</span>
      <span v-else class="visually-hidden">{{ own ? words.you : author.name }}</span>
      <!-- Focusable, so that a tap reveals the button where nothing can hover. -->
      <div class="line" :tabindex="mayRecall ? -1 : undefined">
        <MessageBubble
          :chat="chat"
          :entry="entry"
          :own="own"
          :is-markdown="author.kind === 'bot' || !!entry.staff"
        />
        <IconButton
          v-if="mayRecall && entry.uid"
          class="recall"
          icon="undo"
          :label="words.recall"
          @click="recalling = true"
        />
      </div>
      <SuggestedQuestions
        v-if="entry.choices"
        look="choices"
        :questions="entry.choices"
        :disabled="!mayAskAuthor"
        @ask="$emit('ask', $event, author)"
      />
      <AnswerSources v-if="entry.citations" :citations="entry.citations" />
      <div class="foot">
        <MessageStatus
          v-if="showsStatus"
          :chat="chat"
          :entry="entry"
          :receipt="receipt"
          :in-group="inGroup"
        />
        <AnswerThumbs
          v-if="answersUser && entry.uid && author.bot && !entry.stopped"
          :votes="chat.votes"
          :uid="entry.uid"
        />
      </div>
    </div>
    <ConfirmDialog
      v-if="recalling && entry.uid"
      :verb="words.recall"
      :question="words.recallQuestion"
      :act="chat.messages.recall.bind(chat.messages, entry.uid)"
      @close="recalling = false"
    />
  </article>
</template>

<style scoped>
.message {
  display: flex;
  gap: 10px;
  margin-top: 3px;
}

.first {
  margin-top: 12px;
}

.own {
  justify-content: flex-end;
}

.gutter {
  flex: 0 0 30px;
}

.body {
  display: flex;
  flex-direction: column;
  align-items: flex-start;
  min-width: 0;
  max-width: min(620px, 100% - 52px);
}

.body:has(.recall) {
  max-width: min(620px, 100% - 76px);
}

.own .body {
  align-items: flex-end;
}

.sender {
  max-width: 100%;
  margin: 0 4px 2px;
  border-radius: 4px;
  color: var(--text-muted);
  font-size: 12.5px;
  font-weight: 600;
}

.sender .tag {
  margin-left: 3px;
}

.line {
  position: relative;
  display: flex;
  max-width: 100%;
  outline: 0;
}

.foot {
  display: flex;
  align-items: center;
  gap: 2px;
}

.line .recall {
  position: absolute;
  top: 50%;
  left: calc(100% + 2px);
  opacity: 0;
  transform: translateY(-50%);
}

.own .line .recall {
  right: calc(100% + 2px);
  left: auto;
}

.message:hover .recall,
.line:focus-within .recall {
  opacity: 1;
}
</style>
