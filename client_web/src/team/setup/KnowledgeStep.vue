<script setup lang="ts">
import { chosenBot, DEFAULT_BOT } from "../chosenBot";
import KnowledgeUpload from "../knowledge/KnowledgeUpload.vue";
import { setupWords as say } from "./words";

defineProps<{ done: boolean }>();
const emit = defineEmits<{ changed: [] }>();
</script>

<template>
  <div class="stack">
    <KnowledgeUpload :bot="DEFAULT_BOT" @imported="emit('changed')" />
    <p v-if="done" class="aside">
      {{ say.hasKnowledge }}
      <RouterLink to="/knowledge" class="inline" @click="chosenBot = DEFAULT_BOT">{{
        say.seeKnowledge
      }}</RouterLink>
    </p>
  </div>
</template>

<style scoped>
.inline {
  color: var(--accent-text);
}
</style>
