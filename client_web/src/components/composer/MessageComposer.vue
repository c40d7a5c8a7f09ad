<script setup lang="ts">
import { computed, onMounted, useId, useTemplateRef, watch } from "vue";
import { useMentionPicker } from "../../composables/useMentionPicker";
import { MAX_TEXT_LENGTH } from "../../protocol/content";
import type { Peer } from "../../stores/peers";
import type { Draft } from "../../stores/sending";
import { words } from "../../text/words";
import AppIcon from "../base/AppIcon.vue";
import { isForInputMethod } from "./inputMethod";
import MentionList from "./MentionList.vue";

/** `members` gives those who can be mentioned, or null outside groups. */
const props = defineProps<{
  draft: Draft;
  placeholder: string;
  members: () => Peer[] | null;
  canStop: boolean;
}>();
const emit = defineEmits<{ send: [text: string]; stop: []; typing: [] }>();

// The draft belongs to the store, and is this box's to write in.
const { draft } = { ...props };
const input = useTemplateRef<HTMLTextAreaElement>("input");
const stopButton = useTemplateRef<HTMLElement>("stopButton");
const listId = useId();
const { choices, active, follow, pick, onKey, close } = useMentionPicker(input, draft, () =>
  props.members(),
);

// Leading spaces stay, as they may be the indentation of pasted code.
const text = computed(() => draft.text.replace(/^\s*\n/, "").trimEnd());
const excess = computed(() => Math.max(0, Array.from(text.value).length - MAX_TEXT_LENGTH));
const canSend = computed(() => !excess.value && (!!text.value || draft.attachments.length > 0));

function send(): void {
  input.value?.focus();
  if (!canSend.value) return;
  close();
  emit("send", text.value);
}

function onKeydown(event: KeyboardEvent): void {
  if (isForInputMethod(event)) return;
  if (onKey(event)) {
    event.preventDefault();
  } else if (event.key === "Enter" && !event.shiftKey) {
    event.preventDefault();
    send();
  } else if (event.key === "Escape" && props.canStop) {
    event.preventDefault();
    emit("stop");
  }
}

function onInput(event: Event): void {
  follow(event);
  if (input.value?.value.trim()) emit("typing");
}

function fitHeight(): void {
  if (!input.value) return;
  input.value.style.height = "auto";
  input.value.style.height = `${input.value.scrollHeight}px`;
}

/** Never taken from a host page, nor on a touch screen, where the keyboard would cover the chat. */
function offerFocus(): void {
  const mayTake = parent === window || document.hasFocus();
  if (mayTake && matchMedia("(pointer: fine)").matches) input.value?.focus();
}

watch([() => draft.text, () => props.canStop], fitHeight, { flush: "post" });
// The button is about to go, and the keyboard's focus would go with it.
watch(
  () => props.canStop,
  () => {
    if (document.activeElement === stopButton.value) offerFocus();
  },
);
onMounted(() => {
  fitHeight();
  offerFocus();
});
defineExpose({ offerFocus });
</script>

<template>
  <form class="composer" @submit.prevent="send">
    <div class="box" :class="{ invalid: excess }">
      <MentionList
        v-if="choices.length"
        :id="listId"
        :choices="choices"
        :active="active"
        @pick="pick"
      />
      <slot name="above" />
      <slot name="tools" />
      <textarea
        ref="input"
        v-model="draft.text"
        rows="1"
        dir="auto"
        enterkeyhint="send"
        :placeholder="placeholder"
        :aria-label="words.message"
        :aria-invalid="excess > 0"
        :aria-controls="choices.length ? listId : undefined"
        :aria-activedescendant="choices.length ? `${listId}-${active}` : undefined"
        @keydown="onKeydown"
        @input="onInput"
        @compositionend="follow"
        @keyup="follow"
        @click="follow"
        @blur="close"
      />
      <!-- Beside Send rather than in its place, where a double click would stop the answer. -->
      <button
        v-if="canStop"
        ref="stopButton"
        type="button"
        class="stop"
        aria-keyshortcuts="Escape"
        :aria-label="words.answers.stopLabel"
        :title="`${words.answers.stopLabel} (Esc)`"
        @click="emit('stop')"
      >
        <span>{{ words.answers.stop }}</span>
      </button>
      <button
        class="send"
        :class="{ ready: canSend }"
        :aria-disabled="!canSend"
        :aria-label="words.send"
        :title="words.send"
      >
        <AppIcon name="up" />
      </button>
    </div>
    <p v-if="excess" class="note error" role="alert">{{ words.tooLong(excess) }}</p>
    <p v-else class="note hint">{{ words.composerHint }}</p>
  </form>
</template>

<style scoped>
.composer {
  width: 100%;
  max-width: var(--column-width);
  margin: 0 auto;
  padding: 0 var(--gutter) max(10px, env(safe-area-inset-bottom));
}

.box {
  position: relative;
  display: flex;
  flex-wrap: wrap;
  align-items: flex-end;
  gap: 6px;
  padding: 7px;
  border: 1px solid var(--line-strong);
  border-radius: 18px;
  background: var(--surface-raised);
  box-shadow: var(--shadow);
  transition: border-color 0.12s;
}

.box:focus-within {
  border-color: var(--accent-text);
}

.box.invalid {
  border-color: var(--danger);
}

textarea:first-child {
  margin-left: 9px;
}

textarea {
  flex: 1;
  min-width: 0;
  max-height: min(200px, 30vh);
  padding: 7px 0;
  border: 0;
  outline: 0;
  background: none;
  line-height: 24px;
  resize: none;
}

.send {
  display: grid;
  flex: none;
  place-items: center;
  width: 38px;
  height: 38px;
  border-radius: 12px;
  background: var(--hover);
  color: var(--text-muted);
  cursor: default;
  transition: background 0.12s;
}

.stop {
  display: flex;
  flex: none;
  align-items: center;
  gap: 7px;
  height: 38px;
  padding: 0 12px;
  border: 1px solid var(--line-strong);
  border-radius: 12px;
  font-size: 14px;
  font-weight: 600;
}

.stop::before {
  content: "";
  width: 12px;
  height: 12px;
  border-radius: 2px;
  background: currentcolor;
}

.stop:hover {
  background: var(--hover);
}

.ready {
  background: var(--accent);
  color: var(--on-accent);
  cursor: pointer;
}

.ready:hover {
  background: var(--accent-hover);
}

.note {
  margin-top: 7px;
  color: var(--text-muted);
  font-size: 12px;
  text-align: center;
}

.error {
  color: var(--danger);
}

@container (max-width: 480px) {
  .stop span {
    display: none;
  }
}

@media (pointer: coarse) {
  .hint {
    display: none;
  }
}
</style>
