<script setup lang="ts">
import { computed, reactive, ref, useTemplateRef, watch } from "vue";
import { useAction } from "../../composables/useAction";
import { newLocalMessageId } from "../../protocol/ids";
import type { Chat } from "../../stores/chat";
import { language } from "../../stores/preferences";
import { words } from "../../text/words";
import AppIcon from "../base/AppIcon.vue";
import FailureNote from "../base/FailureNote.vue";
import MessageForm from "./MessageForm.vue";
import RatingForm from "./RatingForm.vue";

/** The customer's side of hand-off, above the text box. `done` asks for the focus to be taken. */
const { chat, bot: target } = defineProps<{ chat: Chat; bot: string }>();
const emit = defineEmits<{ done: [] }>();

const { handOffs } = chat;
const own = computed(() => words.value.handOff);
const standing = computed(() => handOffs.of(target));
const state = computed(() => standing.value?.state);
const action = useAction();
const bar = useTemplateRef<HTMLElement>("bar");

/** The id stays until it is sent, so that trying again cannot send it twice. */
const blank = () => ({ text: "", contact: "", localMessageId: newLocalMessageId() });
const note = reactive(blank());
const formWanted = ref(false);
const ratingSkipped = ref(false);

const shown = computed(() => {
  if (state.value === "with_person") return "person";
  // An offer that lapses must not take away what is being typed.
  if (state.value === "offered" || formWanted.value || note.text || note.contact) return "form";
  if (state.value === "queued" || state.value === "follow_up") return state.value;
  if (state.value === "closed" && standing.value?.canRate && !ratingSkipped.value) return "rating";
  return standing.value && standing.value.offer !== "none" ? "button" : null;
});
const status = computed(() => {
  const { position = 0, staff = "" } = standing.value ?? {};
  if (shown.value === "queued") return own.value.queued(position);
  if (shown.value === "follow_up") return own.value.followUp;
  return staff && chat.typing.who(target).length ? words.value.typing(staff, 1) : "";
});

function closeForm(): void {
  Object.assign(note, blank());
  formWanted.value = false;
}

watch(state, (now) => {
  ratingSkipped.value = action.failed = false;
  if (now !== "with_person") return;
  const draft = chat.sending.draft(target);
  draft.text = [draft.text, note.text, note.contact].filter(Boolean).join("\n");
  closeForm();
});
// The control that has the focus is about to go.
watch(shown, () => {
  if (bar.value?.contains(document.activeElement)) emit("done");
});

const ask = () => action.run(() => handOffs.make("HOA", { target, language: language.value }));
const cancel = () => action.run(() => handOffs.make("HOC", { target }));
const rate = (rating: number, comment: string) =>
  action.run(() => handOffs.make("HOR", { target, rating, comment }));

async function leaveMessage(): Promise<void> {
  if (await action.run(() => handOffs.make("HOM", { target, ...note }))) closeForm();
}

async function dismissForm(): Promise<void> {
  if (state.value !== "offered" || (await cancel())) closeForm();
}
</script>

<template>
  <section v-if="shown" ref="bar" class="hand-off" :aria-label="own.title">
    <FailureNote v-if="action.failed">{{
      handOffs.wasTooOften.value ? own.tooOften : words.failed
    }}</FailureNote>
    <div class="line" :class="{ card: status && shown !== 'person' }">
      <AppIcon v-if="shown === 'queued'" name="clock" :size="18" />
      <AppIcon v-else-if="shown === 'follow_up'" name="check" :size="18" />
      <p role="status">{{ status }}</p>
      <template v-if="shown === 'queued'">
        <button class="link-button" @click="formWanted = true">{{ own.leave }}</button>
        <button class="link-button" @click="cancel">{{ own.cancel }}</button>
      </template>
      <template v-else-if="shown === 'follow_up'">
        <button v-if="standing?.offer === 'person'" class="link-button" @click="ask">
          {{ own.ask }}
        </button>
        <button v-else-if="!standing?.hasContact" class="link-button" @click="formWanted = true">
          {{ own.addContact }}
        </button>
      </template>
      <button v-else-if="shown === 'button'" class="ask" :aria-busy="action.busy" @click="ask">
        <AppIcon name="headset" :size="16" />
        {{ own.ask }}
      </button>
    </div>
    <MessageForm
      v-if="shown === 'form'"
      v-model:text="note.text"
      v-model:contact="note.contact"
      class="card"
      :busy="action.busy"
      @send="leaveMessage"
      @dismiss="dismissForm"
    />
    <RatingForm
      v-else-if="shown === 'rating'"
      class="card"
      :busy="action.busy"
      @rate="rate"
      @dismiss="ratingSkipped = true"
    />
  </section>
</template>

<style scoped>
.hand-off {
  flex: none;
  width: 100%;
  max-width: var(--column-width);
  max-height: 62%;
  margin: 0 auto;
  padding: 4px var(--gutter) 8px;
  overflow-y: auto;
  font-size: 13.5px;
}

.failure-note {
  margin-bottom: 6px;
}

.line {
  display: flex;
  flex-wrap: wrap;
  align-items: center;
  color: var(--text-muted);
  overflow-wrap: anywhere;
}

.card {
  padding: 10px 14px;
  border: 1px solid var(--line);
  border-radius: 14px;
  background: var(--surface-sunken);
  color: var(--text);
}

.card > p {
  flex: 1 1 130px;
  margin-left: 8px;
}

.card > svg,
.link-button {
  color: var(--accent-text);
}

.link-button {
  margin-left: 12px;
  padding: 3px 0;
}

.ask {
  display: flex;
  align-items: center;
  min-height: 32px;
  padding: 0 12px 0 10px;
  border: 1px solid var(--line-strong);
  border-radius: 16px;
  color: var(--text);
  font-weight: 600;
}

.ask svg {
  margin-right: 6px;
  color: var(--accent-text);
}

.ask:hover {
  background: var(--hover);
}
</style>
