<script setup lang="ts">
import AppIcon from "../../components/base/AppIcon.vue";
import FailureNote from "../../components/base/FailureNote.vue";
import type { TestResult } from "./types";
import { modelWords as say } from "./words";

defineProps<{ busy: boolean; result: TestResult | null }>();
</script>

<template>
  <p v-if="busy" class="line aside" role="status"><span class="spinner" />{{ say.testing }}</p>
  <FailureNote v-else-if="result?.fault">
    {{ say.faults[result.fault] }}
    <small v-if="result.detail">{{ say.detail }}{{ result.detail }}</small>
  </FailureNote>
  <p v-else-if="result" class="line" role="status">
    <AppIcon name="check" />{{ say.works(((result.firstTextMs ?? 0) / 1000).toFixed(2)) }}
  </p>
</template>

<style scoped>
.line {
  display: flex;
  align-items: center;
  gap: 8px;
  font-size: 14px;
}

svg {
  color: var(--good);
}

small {
  display: block;
  margin-top: 4px;
  font-size: 12.5px;
}
</style>
