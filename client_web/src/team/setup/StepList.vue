<script setup lang="ts">
import AppIcon from "../../components/base/AppIcon.vue";
import { STEPS, type Step } from "./setup";
import { setupWords as say } from "./words";

defineProps<{ current?: Step; done: Partial<Record<Step, boolean>> }>();
</script>

<template>
  <ol :aria-label="say.progress">
    <li v-for="(step, at) in STEPS" :key="step" :class="{ done: done[step] }">
      <RouterLink
        class="step"
        :to="`/setup/${step}`"
        :aria-current="step === current ? 'step' : undefined"
      >
        <span class="mark" aria-hidden="true">
          <AppIcon
            v-if="done[step] || step === 'ready'"
            :name="done[step] ? 'check' : 'spark'"
            :size="16"
          />
          <template v-else>{{ at + 1 }}</template>
        </span>
        <span class="name">{{ say.steps[step].name }}</span>
        <span v-if="done[step]" class="visually-hidden">{{ say.done }}</span>
      </RouterLink>
    </li>
  </ol>
</template>

<style scoped>
ol {
  display: flex;
  margin: 0;
  padding: 0;
  list-style: none;
}

li {
  position: relative;
  flex: 1;
  min-width: 0;
}

li:not(:last-child)::after {
  content: "";
  position: absolute;
  top: 18px;
  left: calc(50% + 21px);
  width: calc(100% - 42px);
  height: 2px;
  background: var(--line);
}

li.done::after {
  background: var(--accent-text);
}

.step {
  display: grid;
  justify-items: center;
  gap: 4px;
  padding: 4px 0;
  border-radius: 10px;
  color: var(--text-muted);
  font-size: 13px;
  font-weight: 600;
  text-decoration: none;
}

.step:is(:hover, [aria-current]) {
  color: var(--text);
}

.mark {
  display: grid;
  place-items: center;
  width: 30px;
  height: 30px;
  border: 1.5px solid var(--line-strong);
  border-radius: 50%;
}

.done .mark {
  border-color: transparent;
  background: var(--selected);
  color: var(--accent-text);
}

.step[aria-current] .mark {
  border-color: transparent;
  background: var(--accent);
  color: var(--on-accent);
}

@media (max-width: 480px) {
  .name {
    font-size: 10.5px;
    font-weight: 400;
    white-space: nowrap;
  }
}
</style>
