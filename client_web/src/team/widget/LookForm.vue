<script setup lang="ts">
import { reactive, ref, watch } from "vue";
import FailureNote from "../../components/base/FailureNote.vue";
import FormField from "../../components/base/FormField.vue";
import { words } from "../../text/words";
import { useTask } from "../requests";
import { toast } from "../toast";
import type { Look } from "./types";
import type { Widget } from "./widget";
import { widgetWords as own } from "./words";

const COLOURS = ["#3b5bdb", "#7048e8", "#c2255c", "#c2410c", "#fab005", "#0b8043", "#171b26"];
const HEX = "\\s*#?([0-9a-fA-F]{3}){1,2}\\s*";

const { saved, change } = defineProps<{ saved: Look; change: Widget["change"] }>();
const emit = defineEmits<{ try: [look: Look] }>();

const look = reactive({ colour: saved.colour, language: saved.language });
const typed = ref(look.colour);
const task = useTask();

watch(look, () => emit("try", { ...look }));
watch(typed, (text) => {
  if (!new RegExp(`^${HEX}$`).test(text)) return;
  const digits = text.trim().replace("#", "").toLowerCase();
  look.colour = `#${digits.length === 3 ? digits.replace(/./g, "$&$&") : digits}`;
});

async function save(): Promise<void> {
  await change(look);
  toast(words.value.saved);
}
</script>

<template>
  <form class="stack" @submit.prevent="task.run(save)">
    <FormField v-slot="field" :label="own.colour">
      <div class="toolbar">
        <input
          v-model="typed"
          v-bind="field"
          class="small hex"
          :pattern="HEX"
          :title="own.hex"
          required
        />
        <input
          type="color"
          :value="look.colour"
          :aria-label="own.ownColour"
          @input="typed = ($event.target as HTMLInputElement).value"
        />
        <button
          v-for="colour in COLOURS"
          :key="colour"
          type="button"
          class="swatch"
          :style="{ background: colour }"
          :aria-label="colour"
          :aria-pressed="colour === look.colour"
          @click="typed = colour"
        />
      </div>
    </FormField>
    <FormField v-slot="field" :label="own.language">
      <select v-model="look.language" v-bind="field">
        <option v-for="(name, key) in own.languages" :key="key" :value="key">{{ name }}</option>
      </select>
    </FormField>
    <FailureNote v-if="task.problem">{{ task.problem }}</FailureNote>
    <div class="toolbar">
      <button class="button small" :aria-busy="task.busy">{{ own.saveLook }}</button>
    </div>
  </form>
</template>

<style scoped>
.field.hex {
  width: 96px;
  font-family: var(--font-mono);
}

[type="color"] {
  width: 42px;
  height: 34px;
  margin-right: 6px;
  padding: 2px 4px;
  border: 1px solid var(--line-strong);
  border-radius: 10px;
  background: none;
  cursor: pointer;
}

.swatch {
  width: 28px;
  height: 28px;
  border: 1px solid var(--line-strong);
  border-radius: 50%;
}

[aria-pressed="true"] {
  box-shadow:
    0 0 0 2px var(--surface-raised),
    0 0 0 4px var(--text);
}
</style>
