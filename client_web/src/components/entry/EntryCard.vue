<script setup lang="ts">
import logo from "../../assets/logo.svg";
import PreferenceButtons from "../base/PreferenceButtons.vue";

defineProps<{ title: string }>();
</script>

<template>
  <main class="entry">
    <section class="card">
      <img :src="logo" alt="" width="48" height="48" />
      <h1>{{ title }}</h1>
      <slot />
    </section>
    <div class="preferences"><PreferenceButtons /></div>
  </main>
</template>

<style scoped>
.entry {
  display: grid;
  place-items: center;
  min-height: 100%;
  padding: 64px 16px;
  background: var(--surface-sunken);
}

.card {
  display: grid;
  grid-template-columns: minmax(0, 1fr);
  gap: 8px;
  width: 100%;
  max-width: 400px;
  padding: 32px 28px 24px;
  border: 1px solid var(--line);
  border-radius: 18px;
  background: var(--surface-raised);
  box-shadow: var(--shadow);
}

img {
  margin: 0 auto 6px;
}

h1 {
  margin-bottom: 10px;
  font-size: 21px;
  text-align: center;
}

.preferences {
  position: absolute;
  top: 14px;
  right: 14px;
  display: flex;
}
</style>
