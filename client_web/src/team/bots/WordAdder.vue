<script setup lang="ts">
import { computed, ref, shallowRef } from "vue";
import AppIcon from "../../components/base/AppIcon.vue";
import FailureNote from "../../components/base/FailureNote.vue";
import FileButton from "../../components/base/FileButton.vue";
import FormField from "../../components/base/FormField.vue";
import { useFileDrop } from "../../composables/useFileDrop";
import FilledText from "../knowledge/FilledText.vue";
import { explain, reasonText } from "../knowledge/reasons";
import { sendFiles } from "../knowledge/sendFiles";
import FormDialog from "../parts/FormDialog.vue";
import { useTask } from "../requests";
import { teamWords } from "../words";
import { botWords } from "./words";

interface Read {
  words: string[];
  notes: string[];
}

const MAX_FILE_BYTES = 10 * 2 ** 20;
const PREVIEWED = 30;

const { add } = defineProps<{
  add: (words: string[], replaces: boolean) => Promise<void>;
  mayReplace: boolean;
}>();
const say = computed(() => botWords.value.sensitive);
const word = ref("");
const pasted = ref<string | null>(null);
const loaded = shallowRef<(Read & { name: string }) | null>(null);
const replaces = ref(false);
const task = useTask(explain);
const { depth, handlers } = useFileDrop(load);

/** The server's reader knows the encodings, separators and headings that such lists come in. */
const read = (file: File) => sendFiles<Read>("word-lists", [file]);

async function addOne(): Promise<void> {
  const typed = word.value;
  if (!typed.trim() || !(await task.run(() => add([typed], false)))) return;
  if (word.value === typed) word.value = "";
}

async function addPasted(): Promise<void> {
  await add((await read(new File([pasted.value ?? ""], "pasted.txt"))).words, false);
}

function load([file]: File[]): void {
  if (!file) return;
  replaces.value = false;
  if (file.size > MAX_FILE_BYTES) task.problem = say.value.tooLarge;
  else void task.run(async () => (loaded.value = { ...(await read(file)), name: file.name }));
}
</script>

<template>
  <form class="panel" :class="{ over: depth }" @submit.prevent="addOne" v-on="handlers">
    <div class="toolbar">
      <input
        v-model="word"
        class="field"
        maxlength="100"
        dir="auto"
        required
        :aria-label="say.word"
        :placeholder="say.word"
      />
      <button class="button">{{ teamWords.add }}</button>
      <button type="button" class="button plain" @click="pasted = ''">{{ say.paste }}</button>
      <FileButton v-slot="{ choose }" @files="load">
        <button
          type="button"
          class="button plain"
          :title="say.formats"
          :aria-busy="task.busy"
          @click="choose"
        >
          <AppIcon name="upload" :size="17" />{{ say.load }}
        </button>
      </FileButton>
    </div>
    <FailureNote v-if="task.problem">{{ task.problem }}</FailureNote>
  </form>

  <FormDialog
    v-if="pasted !== null"
    :title="say.paste"
    :verb="teamWords.add"
    :act="addPasted"
    :explain="explain"
    @close="pasted = null"
  >
    <FormField v-slot="field" :label="say.pasted" :help="say.pasteHelp">
      <FilledText v-bind="field" v-model="pasted" rows="10" autofocus />
    </FormField>
  </FormDialog>
  <FormDialog
    v-if="loaded"
    :title="say.load"
    :verb="teamWords.add"
    :act="() => add(loaded?.words ?? [], replaces)"
    :explain="explain"
    @close="loaded = null"
  >
    <p>{{ say.preview(loaded.name, loaded.words.length) }}</p>
    <p class="sample">
      {{ loaded.words.slice(0, PREVIEWED).join(" · ") }}
      {{ loaded.words.length > PREVIEWED ? "…" : "" }}
    </p>
    <p v-for="note in loaded.notes" :key="note" class="aside">{{ reasonText(note) }}</p>
    <label v-if="mayReplace" class="check">
      <input v-model="replaces" type="checkbox" />{{ say.replace }}
    </label>
  </FormDialog>
</template>

<style scoped>
.panel.over {
  border-color: var(--accent-text);
  background: var(--selected);
}

input.field {
  flex: 1 1 180px;
  width: auto;
}

.sample {
  padding: 10px 12px;
  border-radius: 10px;
  background: var(--surface-sunken);
  font-size: 14px;
}
</style>
