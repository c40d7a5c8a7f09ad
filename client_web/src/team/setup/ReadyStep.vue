<script setup lang="ts">
import AppIcon from "../../components/base/AppIcon.vue";
import { STEPS, type Step } from "./setup";
import { setupWords as say } from "./words";

defineProps<{ done: Partial<Record<Step, boolean>>; chat: string }>();
</script>

<template>
  <div class="stack">
    <ul class="rows">
      <li v-for="step in STEPS.slice(0, -1)" :key="step">
        <strong>{{ say.steps[step].name }}</strong>
        <span class="tag" :class="done[step] ? 'good' : 'muted'">{{
          done[step] ? say.done : say.notYet
        }}</span>
        <RouterLink class="button quiet small" :to="`/setup/${step}`">
          {{ done[step] ? say.change : say.setUp }}
          <span class="visually-hidden">{{ say.steps[step].name }}</span>
        </RouterLink>
      </li>
    </ul>
    <div class="toolbar">
      <a class="button" :href="chat" target="_blank" rel="noopener"
        ><AppIcon name="chat" :size="18" />{{ say.tryBot }}</a
      >
      <RouterLink class="button plain" to="/desk"
        ><AppIcon name="headset" :size="18" />{{ say.openDesk }}</RouterLink
      >
    </div>
  </div>
</template>

<style scoped>
li {
  display: flex;
  align-items: center;
  gap: 10px;
  padding: 5px 0;
  border-bottom: 1px solid var(--line);
  font-size: 14px;
}

li strong {
  width: 96px;
}

li .button {
  margin-left: auto;
}
</style>
