<script setup lang="ts">
import { words } from "../../text/words";

defineProps<{ text: string; canHide: boolean }>();
defineEmits<{ hide: [] }>();
</script>

<template>
  <p class="ended" role="status">
    {{ text }}
    <button v-if="canHide" class="link-button" @click="$emit('hide')">
      {{ words.groups.hide }}
    </button>
  </p>
</template>

<style scoped>
.ended {
  padding: 18px 16px max(18px, env(safe-area-inset-bottom));
  border-top: 1px solid var(--line);
  background: var(--surface-sunken);
  color: var(--text-muted);
  font-size: 14px;
  text-align: center;
}

button {
  margin-left: 4px;
}
</style>
