<script setup lang="ts">
import { ref, shallowRef, watch } from "vue";
import FailureNote from "../../components/base/FailureNote.vue";
import { api } from "../api";
import FormDialog from "../parts/FormDialog.vue";
import { useTask } from "../requests";
import TestOutcome from "./TestOutcome.vue";
import type { ModelAtHost, ModelState, TestResult } from "./types";
import { modelWords as say } from "./words";

const { state } = defineProps<{ state: ModelState }>();
const emit = defineEmits<{ changed: [ModelState] }>();

const task = useTask();
const result = shallowRef<TestResult | null>(null);
const isRestoring = ref(false);
const named = ({ model, host }: ModelAtHost) => say.value.at(model, host);

watch(
  () => state,
  () => (result.value = null),
);

async function test(): Promise<void> {
  result.value = await api.post<TestResult>("model/test");
}

async function restore(): Promise<void> {
  emit("changed", await api.delete<ModelState>("model"));
}
</script>

<template>
  <div class="in-force">
    <div class="toolbar">
      <span v-if="state.inForce" class="tag good">{{ say.inUse }}</span>
      <strong>{{ state.inForce ? named(state.inForce) : say.noModel }}</strong>
      <button
        v-if="state.inForce && !state.choice"
        class="button plain small"
        :aria-busy="task.busy"
        @click="task.run(test)"
      >
        {{ say.testInForce }}
      </button>
    </div>
    <p v-if="state.pinned" class="aside">{{ say.pinned }}</p>
    <p v-else-if="state.environment && state.choice" class="aside">
      {{ say.overrides(named(state.environment)) }}
      <button class="link-button" @click="isRestoring = true">{{ say.restore }}</button>
    </p>
    <p v-else-if="state.environment" class="aside">{{ say.byEnvironment }}</p>
    <p v-if="state.inForce && state.backup" class="aside">{{ say.backup(named(state.backup)) }}</p>
    <FailureNote v-if="task.problem">{{ task.problem }}</FailureNote>
    <TestOutcome v-else :busy="task.busy" :result="result" />
    <FormDialog
      v-if="isRestoring"
      :title="say.restore"
      :verb="say.restore"
      :act="restore"
      @close="isRestoring = false"
    >
      <p>{{ say.restoreQuestion }}</p>
    </FormDialog>
  </div>
</template>

<style scoped>
.in-force {
  display: grid;
  grid-template-columns: minmax(0, 1fr);
  gap: 6px;
  padding: 11px 14px;
  border-radius: 10px;
  background: var(--surface-sunken);
}

strong {
  flex: 1 1 160px;
  font-size: 14px;
}
</style>
