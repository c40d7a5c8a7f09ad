<script setup lang="ts">
import { onMounted, ref, useTemplateRef } from "vue";
import { words } from "../text/words";

defineEmits<{ start: [userId: string]; cancel: [] }>();

const userId = ref("");
const input = useTemplateRef<HTMLInputElement>("input");
onMounted(() => input.value?.focus());
</script>

<template>
  <form @submit.prevent="userId && $emit('start', userId)" @keydown.esc="$emit('cancel')">
    <input
      ref="input"
      v-model.trim="userId"
      class="field"
      :placeholder="words.userId"
      :aria-label="words.userId"
      required
      autocapitalize="off"
      spellcheck="false"
    />
    <button class="button">{{ words.startChat }}</button>
  </form>
</template>

<style scoped>
form {
  display: flex;
  gap: 8px;
  padding: 0 12px 8px 20px;
}
</style>
