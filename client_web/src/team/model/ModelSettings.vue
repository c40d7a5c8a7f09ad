<script setup lang="ts">
import { useTemplateRef } from "vue";
import { api } from "../api";
import LoadState from "../parts/LoadState.vue";
import { useLoad } from "../requests";
import ModelForm from "./ModelForm.vue";
import ModelInForce from "./ModelInForce.vue";
import type { ModelState } from "./types";

const emit = defineEmits<{ changed: [] }>();
const loaded = useLoad(() => api.get<ModelState>("model"));
const form = useTemplateRef<{ commit: () => Promise<boolean> }>("form");

function show(state: ModelState): void {
  loaded.data = state;
  emit("changed");
}

defineExpose({ commit: async () => (await form.value?.commit()) ?? true });
</script>

<template>
  <div class="stack">
    <LoadState v-slot="{ data }" :loaded="loaded">
      <ModelInForce
        v-if="data.inForce || data.choice || data.pinned"
        :state="data"
        @changed="show"
      />
      <ModelForm v-if="!data.pinned" ref="form" :state="data" @changed="show" />
    </LoadState>
  </div>
</template>
