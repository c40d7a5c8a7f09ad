<script setup lang="ts">
import { computed, useId, useTemplateRef, watchPostEffect } from "vue";
import FailureNote from "../../components/base/FailureNote.vue";
import FileButton from "../../components/base/FileButton.vue";
import IconButton from "../../components/base/IconButton.vue";
import AttachmentTray from "../../components/composer/AttachmentTray.vue";
import { isForInputMethod } from "../../components/composer/inputMethod";
import MessageComposer from "../../components/composer/MessageComposer.vue";
import { useAttachments } from "../../composables/useAttachments";
import { words } from "../../text/words";
import { api } from "../api";
import { maxUploadBytes } from "../chosenBot";
import { useCannedPicker } from "./canned";
import CannedList from "./CannedList.vue";
import { nameOf, pathOf } from "./chats";
import { draftOf, submit, type Mode } from "./outbox";
import type { DeskChat } from "./types";
import { deskWords as say } from "./words";

const TYPING_EVERY_MS = 4000;

const { chat, mode } = defineProps<{ chat: DeskChat; mode: Mode }>();
const emit = defineEmits<{ sent: [] }>();

const name = nameOf(chat);
const draft = draftOf(name, mode);
const root = useTemplateRef<HTMLElement>("root");
const listId = useId();
const files = useAttachments(draft, () => ({ maxBytes: maxUploadBytes.value, imagesOnly: false }));
const picker = useCannedPicker(draft, () => chat);
const input = () => root.value?.querySelector("textarea");
let typedAt = 0;

const absence = computed(() => {
  if (!picker.replies) return picker.hasFailed ? words.value.failed : words.value.loading;
  return say.value.canned[picker.replies.length ? "noMatch" : "none"];
});

function attach(chosen: File[]): void {
  if (mode === "reply") files.add(chosen);
  input()?.focus();
}

function send(text: string): void {
  submit(name, mode, text, draft.attachments);
  Object.assign(draft, { text: "", attachments: [] });
  files.dismissProblems();
  typedAt = 0;
  emit("sent");
}

function openPicker(): void {
  picker.open();
  input()?.focus();
}

/** Sees each key before the text box does. */
function onKeydown(event: KeyboardEvent): void {
  if (isForInputMethod(event) || event.target !== input()) return;
  if (!picker.onKey(event)) return;
  event.preventDefault();
  event.stopPropagation();
}

function signalTyping(): void {
  if (mode === "note" || Date.now() - typedAt < TYPING_EVERY_MS) return;
  typedAt = Date.now();
  api.post(`${pathOf(name)}/typing`).catch(() => null);
}

watchPostEffect(() => {
  const active = picker.choices.length ? `${listId}-${picker.active}` : "";
  const attributes = {
    "aria-label": mode === "note" ? say.value.privateNote : say.value.reply,
    "aria-controls": active && listId,
    "aria-activedescendant": active,
  };
  for (const [attribute, value] of Object.entries(attributes)) {
    if (value) input()?.setAttribute(attribute, value);
    else input()?.removeAttribute(attribute);
  }
});
defineExpose({ attach, focus: () => input()?.focus() });
</script>

<template>
  <div ref="root" :class="mode === 'note' ? 'noting' : 'replying'" @keydown.capture="onKeydown">
    <MessageComposer
      :draft="draft"
      :members="() => null"
      :placeholder="mode === 'note' ? say.notePlaceholder : say.replyPlaceholder"
      :can-stop="false"
      @send="send"
      @typing="signalTyping"
    >
      <template #above>
        <CannedList
          v-if="picker.isOpen"
          :id="listId"
          :choices="picker.choices"
          :active="picker.active"
          :absence="absence"
          @pick="picker.pick"
        />
        <FailureNote v-for="problem in files.problems.value" :key="problem" class="problem">
          {{ problem }}
        </FailureNote>
        <AttachmentTray
          v-if="draft.attachments.length"
          :attachments="draft.attachments"
          @remove="files.remove"
        />
      </template>
      <template #tools>
        <div class="tools">
          <FileButton
            v-if="mode === 'reply' && maxUploadBytes"
            v-slot="{ choose }"
            multiple
            @files="attach"
          >
            <IconButton icon="attach" :label="words.media.attach" @click="choose" />
          </FileButton>
          <IconButton icon="bolt" :label="say.canned.title" @click="openPicker" />
        </div>
      </template>
    </MessageComposer>
  </div>
</template>

<style scoped>
.noting {
  --surface-raised: var(--warning-surface);
  --line-strong: var(--warning);
  --accent-text: var(--warning);
  --accent: #8a5300;
  --accent-hover: #6f4300;
}

.noting :deep(.box) {
  border-style: dashed;
}

.problem {
  width: 100%;
}

.tools {
  display: flex;
}

/* Between the buttons, a phone would leave the text a few words a line. */
@container talk (max-width: 420px) {
  :deep(textarea:not(:placeholder-shown)) {
    flex-basis: 100%;
    padding-inline: 9px;
  }

  .tools:has(+ textarea:not(:placeholder-shown)) {
    flex: 1;
    order: 1;
  }

  :deep(.send) {
    order: 2;
  }
}
</style>
