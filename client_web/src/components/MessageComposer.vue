<script setup lang="ts">
import { computed, onMounted, useTemplateRef, watch } from "vue";
import { MAX_TEXT_LENGTH } from "../protocol/types";
import { words } from "../text/words";
import AppIcon from "./AppIcon.vue";

const IME_KEY_CODE = 229;

defineProps<{ placeholder: string }>();
const emit = defineEmits<{ send: [text: string] }>();
const draft = defineModel<string>({ required: true });

const input = useTemplateRef<HTMLTextAreaElement>("input");
// Leading spaces stay, as they may be the indentation of pasted code.
const text = computed(() => draft.value.replace(/^\s*\n/, "").trimEnd());
const excess = computed(() => Math.max(0, Array.from(text.value).length - MAX_TEXT_LENGTH));
const canSend = computed(() => text.value !== "" && excess.value === 0);

function send(): void {
  input.value?.focus();
  if (!canSend.value) return;
  emit("send", text.value);
  draft.value = "";
}

function onEnter(event: KeyboardEvent): void {
  // Safari ends the composition before this event, and then only the key code tells.
  // eslint-disable-next-line @typescript-eslint/no-deprecated
  if (event.isComposing || event.keyCode === IME_KEY_CODE || event.shiftKey) return;
  event.preventDefault();
  send();
}

function fitHeight(): void {
  if (!input.value) return;
  input.value.style.height = "auto";
  input.value.style.height = `${input.value.scrollHeight}px`;
}

/** Declined on a touch screen, where the keyboard would cover the chat. */
function offerFocus(): void {
  if (matchMedia("(pointer: fine)").matches) input.value?.focus();
}

watch(draft, fitHeight, { flush: "post" });
onMounted(() => {
  fitHeight();
  offerFocus();
});
defineExpose({ offerFocus });
</script>

<template>
  <form class="composer" @submit.prevent="send">
    <div class="box" :class="{ invalid: excess }">
      <textarea
        ref="input"
        v-model="draft"
        rows="1"
        dir="auto"
        enterkeyhint="send"
        :placeholder="placeholder"
        :aria-label="words.message"
        :aria-invalid="excess > 0"
        @keydown.enter="onEnter"
      />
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
  padding: 0 clamp(12px, 3cqw, 24px) max(10px, env(safe-area-inset-bottom));
}

.box {
  display: flex;
  align-items: flex-end;
  gap: 8px;
  padding: 7px 7px 7px 16px;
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

@media (pointer: coarse) {
  .hint {
    display: none;
  }
}
</style>
