<script setup lang="ts">
import { computed, onMounted, ref, useTemplateRef, watch } from "vue";
import AppIcon from "../../components/base/AppIcon.vue";
import FailureNote from "../../components/base/FailureNote.vue";
import { isMine, isWaiting, nameOf, shownState } from "./chats";
import DeskComposer from "./DeskComposer.vue";
import type { Moves } from "./moves";
import { draftOf, type Mode } from "./outbox";
import { useSuggestion } from "./suggestion";
import type { DeskChat } from "./types";
import { deskWords as say } from "./words";

const { chat } = defineProps<{ chat: DeskChat; moves: Moves }>();
const emit = defineEmits<{ sent: [] }>();

const name = nameOf(chat);
// Each has a draft of its own, so that a note can never be sent as a reply.
const mode = ref<Mode>(draftOf(name, "note").text ? "note" : "reply");
const composer = useTemplateRef<{ attach: (files: File[]) => void; focus: () => void }>("composer");
const { task, remark, ask } = useSuggestion(name);
const mayReply = computed(() => mode.value === "reply" && isMine(chat));

const invitation = computed(() => {
  const { invite } = say.value;
  if (chat.state === "with_person") return { text: invite.others(chat.staff?.name ?? "") };
  if (isWaiting(chat))
    return { text: invite[chat.state === "queued" ? "queued" : "followUp"], verb: say.value.claim };
  if (shownState(chat) === "closed") return { text: invite.closed, verb: say.value.reopen };
  return { text: invite.bot, verb: say.value.takeOver };
});

async function suggest(): Promise<void> {
  await ask();
  if (mayReply.value) composer.value?.focus();
}

function onSent(): void {
  remark.value = task.problem = "";
  emit("sent");
}

// From the list, Claim would be a Tab for each row away. On the button, a held Enter would press it.
const invited = useTemplateRef<HTMLElement>("invited");
onMounted(() => {
  if (!document.activeElement?.matches("input")) invited.value?.focus({ preventScroll: true });
});
watch(mode, () => (remark.value = task.problem = ""));
defineExpose({ attach: (files: File[]) => composer.value?.attach(files) });
</script>

<template>
  <div class="reply-box">
    <div class="above">
      <FailureNote v-if="moves.problem || task.problem">{{
        moves.problem || task.problem
      }}</FailureNote>
      <p class="remark" role="status">{{ remark }}</p>
      <div class="modes">
        <button :aria-pressed="mode === 'reply'" @click="mode = 'reply'">{{ say.reply }}</button>
        <button class="note" :aria-pressed="mode === 'note'" @click="mode = 'note'">
          <AppIcon name="lock" :size="14" />{{ say.privateNote }}
        </button>
        <button v-if="mayReply" class="suggest" :aria-busy="task.busy" @click="suggest">
          <AppIcon name="spark" :size="15" />{{ task.busy ? say.suggest.busy : say.suggest.verb }}
        </button>
      </div>
      <div v-if="mode === 'reply' && !mayReply" ref="invited" class="invitation" tabindex="-1">
        <p class="aside">{{ invitation.text }}</p>
        <button
          v-if="invitation.verb"
          class="button small"
          :aria-busy="moves.busy"
          @click="moves.take()"
        >
          {{ invitation.verb }}
        </button>
      </div>
    </div>
    <DeskComposer
      v-if="mayReply || mode === 'note'"
      ref="composer"
      :key="mode"
      :chat="chat"
      :mode="mode"
      @sent="onSent"
    />
  </div>
</template>

<style scoped>
.reply-box {
  border-top: 1px solid var(--line);
}

.above {
  max-width: var(--column-width);
  margin: 0 auto;
  padding: 6px clamp(12px, 3cqw, 24px);
}

.remark:not(:empty) {
  padding: 2px 4px 4px;
  color: var(--text-muted);
  font-size: 13px;
  overflow-wrap: anywhere;
}

.modes {
  display: flex;
  gap: 2px;
}

.modes button {
  display: flex;
  align-items: center;
  gap: 4px;
  min-height: 30px;
  padding: 0 9px;
  border-radius: 8px;
  color: var(--text-muted);
  font-size: 13px;
  font-weight: 600;
  white-space: nowrap;
}

.modes button:hover {
  background: var(--hover);
}

.modes button[aria-pressed="true"] {
  background: var(--selected);
  color: var(--accent-text);
}

.modes .note[aria-pressed="true"] {
  background: var(--warning-surface);
  color: var(--warning);
}

.modes .suggest {
  margin-left: auto;
  color: var(--accent-text);
}

.invitation {
  display: flex;
  align-items: center;
  justify-content: space-between;
  gap: 12px;
  min-height: 58px;
  margin: 6px 0 8px;
  padding: 8px 12px 8px 16px;
  border-radius: 14px;
  background: var(--surface-sunken);
  overflow-wrap: anywhere;
}
</style>
