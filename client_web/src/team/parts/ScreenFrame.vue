<script setup lang="ts">
import { screenTitle } from "../router";

/** The title is the menu's, unless one is given. */
defineProps<{ title?: string; lead?: string }>();
</script>

<template>
  <div class="screen">
    <header>
      <div class="heading">
        <h1>{{ title ?? screenTitle }}</h1>
        <p v-if="lead" class="aside">{{ lead }}</p>
      </div>
      <div class="toolbar"><slot name="actions" /></div>
    </header>
    <slot />
  </div>
</template>

<style scoped>
.screen {
  display: grid;
  grid-template-columns: minmax(0, 1fr);
  gap: 18px;
  max-width: 1080px;
  margin: 0 auto;
  padding: 28px clamp(14px, 3vw, 32px) 48px;
}

header {
  display: flex;
  flex-wrap: wrap;
  align-items: flex-start;
  gap: 12px;
}

.heading {
  flex: 1 1 280px;
  min-width: 0;
  overflow-wrap: anywhere;
}

h1 {
  font-size: 22px;
}
</style>
