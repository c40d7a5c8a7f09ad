<script setup lang="ts">
import AppIcon from "../components/base/AppIcon.vue";
import type { IconName } from "../components/base/icons";
import { widgetWords } from "./words";

defineProps<{ icon: IconName; title: string; detail?: string; closable: boolean }>();
defineEmits<{ close: [] }>();
</script>

<template>
  <header>
    <span class="mark"><AppIcon :name="icon" :size="22" /></span>
    <div class="title">
      <h1 class="truncate">{{ title }}</h1>
      <p v-if="detail" class="truncate">{{ detail }}</p>
    </div>
    <button v-if="closable" :aria-label="widgetWords.close" @click="$emit('close')">
      <AppIcon name="close" />
    </button>
  </header>
</template>

<style scoped>
header {
  display: flex;
  flex: none;
  align-items: center;
  height: var(--header-height);
  padding: 0 max(8px, (100% - var(--column-width)) / 2) 0
    max(16px, (100% - var(--column-width)) / 2);
  background: var(--accent);
  box-shadow: 0 1px 0 var(--line);
  color: var(--on-accent);
}

.mark,
button {
  display: grid;
  flex: none;
  place-items: center;
  border-radius: 12px;
}

.mark {
  width: 38px;
  height: 38px;
  background: rgb(255 255 255 / 20%);
}

.title {
  flex: 1;
  min-width: 0;
  margin-left: 12px;
  line-height: 1.35;
}

h1 {
  font-size: 16px;
}

p {
  font-size: 12.5px;
}

button {
  width: 44px;
  height: 44px;
  outline-color: currentcolor;
  outline-offset: -2px;
}

button:hover {
  background: var(--accent-hover);
}
</style>
