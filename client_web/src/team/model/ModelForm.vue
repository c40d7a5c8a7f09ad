<script setup lang="ts">
import { computed, nextTick, shallowRef, useTemplateRef, watch } from "vue";
import AppIcon from "../../components/base/AppIcon.vue";
import FailureNote from "../../components/base/FailureNote.vue";
import FormField from "../../components/base/FormField.vue";
import TextField from "../../components/base/TextField.vue";
import { words } from "../../text/words";
import { api } from "../api";
import { botName } from "../chosenBot";
import ChoiceCards from "../parts/ChoiceCards.vue";
import { useTask } from "../requests";
import { toast } from "../toast";
import { useDraft } from "./draft";
import TestOutcome from "./TestOutcome.vue";
import type { ModelState, Provider, TestResult } from "./types";
import { modelWords as say } from "./words";

const { state } = defineProps<{ state: ModelState }>();
const emit = defineEmits<{ changed: [ModelState] }>();

const { draft, body, hasStoredKey, keepsKey, isUnsaved } = useDraft(() => state);
const form = useTemplateRef<HTMLFormElement>("form");
const result = shallowRef<TestResult | null>(null);
const task = useTask(({ message }) => {
  const { badAddress, badKey, badModel, keyAgain, pinned } = say.value;
  const known = {
    "Write the address": badAddress,
    "A key is": badKey,
    "A model's": badModel,
    "The stored key": keyAgain,
    FEIDA_PROVIDER: pinned,
  };
  return Object.entries(known).find(([start]) => message.startsWith(start))?.[1];
});

const preset = computed(() => state.presets[draft.provider]);
const providers = computed(() =>
  Object.entries(say.value.providers).map(([key, own]) => ({ key: key as Provider, ...own })),
);
const keyHelp = computed(() => {
  if (state.choice?.hasKey && !hasStoredKey.value) return say.value.keyAgain;
  return preset.value ? say.value.keyHelp : say.value.keyOptional;
});
const ownModels = computed(() =>
  Object.entries(state.botsWithOwnModel)
    .map(([id, model]) => `${botName(id)} (${model})`)
    .join(", "),
);

function forgetOutcome(): void {
  result.value = null;
  task.problem = "";
}
watch(() => draft.provider, forgetOutcome);

async function focusOn(name: string): Promise<void> {
  await nextTick();
  form.value?.querySelector<HTMLElement>(`[name="${name}"]`)?.focus();
}

function replaceKey(isReplacing: boolean): void {
  Object.assign(draft, { isReplacingKey: isReplacing, key: "" });
  void focusOn("provider-key");
}

function open(name: "address" | "model"): void {
  draft[name === "address" ? "hasOwnAddress" : "hasOwnModel"] = true;
  void focusOn(name);
}

async function save(choice = body.value): Promise<void> {
  emit("changed", await api.put<ModelState>("model", choice));
  if (result.value?.fault) result.value = null;
  toast(say.value.saved);
}

async function test(andSave: boolean): Promise<boolean> {
  if (!form.value?.reportValidity()) return false;
  // What is saved is what was tested, whatever is typed meanwhile.
  const choice = body.value;
  const ran = await task.run(async () => {
    if (choice.provider !== "none") result.value = await api.post("model/test", { choice });
    if (andSave && !result.value?.fault) await save(choice);
  });
  return ran && !result.value?.fault;
}

defineExpose({ commit: async () => !isUnsaved.value || test(true) });
</script>

<template>
  <form ref="form" class="stack" @submit.prevent="test(true)" @input="forgetOutcome">
    <ChoiceCards v-model="draft.provider" :label="say.provider" :options="providers" />
    <template v-if="draft.provider === 'none'">
      <p class="aside">{{ say.noneHelp }} {{ state.choice?.hasKey ? say.noneForgets : "" }}</p>
    </template>
    <template v-else>
      <TextField
        v-if="draft.hasOwnAddress"
        v-model="draft.address"
        name="address"
        inputmode="url"
        maxlength="500"
        :label="say.address"
        :help="say.addressHelp"
        :placeholder="`https://api.example.com${draft.provider === 'openai' ? '/v1' : ''}`"
        required
      />
      <FormField
        v-else-if="draft.provider === 'qwen'"
        v-slot="field"
        :label="say.region"
        :help="say.regionHelp"
      >
        <select v-model="draft.address" v-bind="field">
          <option v-for="(address, at) in preset?.addresses" :key="address" :value="address">
            {{ say.regions[at] }}
          </option>
        </select>
      </FormField>
      <div class="columns">
        <FormField v-if="keepsKey" v-slot="{ id }" :label="say.key" :help="say.keyHelp">
          <div class="field stored">
            <AppIcon name="lock" :size="17" /><output :id="id">{{ say.keyStored }}</output>
            <button
              type="button"
              name="provider-key"
              class="button quiet small"
              @click="replaceKey(true)"
            >
              {{ say.replace }}
            </button>
          </div>
        </FormField>
        <!-- Not a password field, which a browser would fill with the admin's own. -->
        <TextField
          v-else
          v-model="draft.key"
          name="provider-key"
          class="secret"
          maxlength="4000"
          :label="say.key"
          :help="keyHelp"
          :required="!!preset"
        >
          <button v-if="hasStoredKey" type="button" class="button quiet" @click="replaceKey(false)">
            {{ say.keep }}
          </button>
        </TextField>
        <TextField
          v-if="draft.hasOwnModel"
          v-model="draft.model"
          name="model"
          maxlength="200"
          :label="say.model"
          :help="draft.provider === 'openai' ? say.modelOptional : undefined"
          :placeholder="preset?.models[0]"
          :required="draft.provider === 'anthropic'"
        />
        <FormField v-else v-slot="field" :label="say.model">
          <select v-model="draft.model" v-bind="field" @change="draft.model || open('model')">
            <option v-for="name in preset?.models" :key="name">{{ name }}</option>
            <option value="">{{ say.ownModel }}</option>
          </select>
        </FormField>
      </div>
      <p v-if="ownModels" class="aside">{{ say.ownModels(ownModels) }}</p>
    </template>
    <FailureNote v-if="task.problem">{{ task.problem }}</FailureNote>
    <TestOutcome v-else-if="draft.provider !== 'none'" :busy="task.busy" :result="result" />
    <div class="toolbar">
      <button class="button small" :aria-busy="task.busy">
        {{ draft.provider === "none" ? words.save : say.testAndSave }}
      </button>
      <template v-if="draft.provider !== 'none'">
        <button
          type="button"
          class="button plain small"
          :aria-busy="task.busy"
          @click="test(false)"
        >
          {{ say.testOnly }}
        </button>
        <button
          v-if="result?.fault"
          type="button"
          class="button plain small"
          @click="task.run(save)"
        >
          {{ say.saveAnyway }}
        </button>
        <button
          v-if="!draft.hasOwnAddress"
          type="button"
          class="button quiet small"
          @click="open('address')"
        >
          {{ say.ownAddress }}
        </button>
      </template>
    </div>
  </form>
</template>

<style scoped>
.stored {
  display: flex;
  align-items: center;
  gap: 8px;
  padding-right: 3px;
  background: var(--surface-sunken);
  color: var(--text-muted);
  font-size: 14px;
}

.stored output {
  flex: 1;
}

:deep(.secret) {
  -webkit-text-security: disc;
}
</style>
