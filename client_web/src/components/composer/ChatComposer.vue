<script setup lang="ts">
import { computed, useTemplateRef } from "vue";
import { useAttachments } from "../../composables/useAttachments";
import { IMAGE_TYPES } from "../../files/images";
import { textContent } from "../../protocol/content";
import { wellFormed } from "../../protocol/frames";
import { isGroup, type Conversation } from "../../protocol/types";
import type { Chat } from "../../stores/chat";
import { isGoneBot, type Peer } from "../../stores/peers";
import { withMentions } from "../../text/mentions";
import { words } from "../../text/words";
import FailureNote from "../base/FailureNote.vue";
import FileButton from "../base/FileButton.vue";
import IconButton from "../base/IconButton.vue";
import AttachmentTray from "./AttachmentTray.vue";
import MessageComposer from "./MessageComposer.vue";

/** Each signal goes to every member, which in a larger group is more noise than help. */
const MAX_TYPING_AUDIENCE = 50;

/** Joins the text box to one chat: its draft, attachments, mentions and typing signal. */
const { chat, conversation } = defineProps<{ chat: Chat; conversation: Conversation }>();
const emit = defineEmits<{ sent: [] }>();

const { target } = conversation;
const draft = chat.sending.draft(target);
const box = useTemplateRef<{ offerFocus: () => void }>("box");
const toBot = computed(
  () => chat.peers.of(conversation).kind === "bot" && !chat.handOffs.isBotSilent(target),
);
const limits = computed(() => ({
  maxBytes: chat.config()[chat.isGuest ? "maxGuestUploadBytes" : "maxUploadBytes"],
  imagesOnly: chat.isGuest,
}));
const { problems, add, remove, dismissProblems } = useAttachments(draft, () => limits.value);

/** Read only when needed, as it fetches every member's profile. */
const others = computed(() => {
  if (!isGroup(conversation)) return null;
  const ids = chat.groups.members(target)?.map(({ memberId }) => memberId) ?? [];
  return chat.peers.sorted(ids).filter((peer) => peer.id !== chat.userId && !isGoneBot(peer));
});
const stoppable = computed(() => chat.messages.timeline(conversation).stoppable(chat.userId));

function attach(files: File[]): void {
  add(files);
  box.value?.offerFocus();
}

function say(typed: string, picked: string[]): void {
  const text = wellFormed(typed);
  const members = /[@＠]/.test(text) ? others.value : null;
  const content = members ? withMentions(text, members, picked) : textContent(text);
  if (text) chat.sending.outbox.send(conversation, content);
  emit("sent");
  // A suggestion that was clicked is about to vanish, and the focus with it.
  box.value?.offerFocus();
}

/** In a group, a bot hears only what mentions it. */
function ask(question: string, bot: Peer): void {
  say(isGroup(conversation) ? `@${bot.publicName} ${question}` : question, [bot.id]);
}

function sendDraft(text: string): void {
  say(text, draft.picked);
  for (const attachment of draft.attachments) chat.sending.uploads.send(conversation, attachment);
  chat.sending.clear(draft);
  dismissProblems();
}

function signalTyping(): void {
  const audience = chat.groups.members(target)?.length ?? 1;
  if (!toBot.value && audience <= MAX_TYPING_AUDIENCE) chat.typing.signal(conversation);
}

defineExpose({ attach, ask, offerFocus: () => box.value?.offerFocus() });
</script>

<template>
  <MessageComposer
    ref="box"
    :draft="draft"
    :members="() => others"
    :placeholder="toBot ? words.askPlaceholder : words.messagePlaceholder"
    :can-stop="stoppable.length > 0"
    @send="sendDraft"
    @stop="chat.messages.stop(stoppable)"
    @typing="signalTyping"
  >
    <template #above>
      <div v-if="problems.length" class="problems">
        <FailureNote>
          <span v-for="problem in problems" :key="problem">{{ problem }}</span>
        </FailureNote>
        <IconButton icon="close" :label="words.close" @click="dismissProblems" />
      </div>
      <AttachmentTray
        v-if="draft.attachments.length"
        :attachments="draft.attachments"
        @remove="remove"
      />
    </template>
    <template #tools>
      <FileButton
        v-if="limits.maxBytes"
        v-slot="{ choose }"
        multiple
        :accept="chat.isGuest ? IMAGE_TYPES.join() : undefined"
        @files="attach"
      >
        <IconButton
          :icon="chat.isGuest ? 'image' : 'attach'"
          :label="chat.isGuest ? words.media.attachImages : words.media.attach"
          @click="choose"
        />
      </FileButton>
    </template>
  </MessageComposer>
</template>

<style scoped>
.problems {
  display: flex;
  align-items: center;
  gap: 4px;
  width: 100%;
}

.problems p {
  display: grid;
  flex: 1;
  max-height: 20vh;
  overflow-y: auto;
}
</style>
