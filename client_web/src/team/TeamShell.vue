<script setup lang="ts">
import { computed, ref, useTemplateRef, watch, watchEffect } from "vue";
import { useRoute, useRouter } from "vue-router";
import IconButton from "../components/base/IconButton.vue";
import { words } from "../text/words";
import { refreshBots } from "./chosenBot";
import EmptyState from "./parts/EmptyState.vue";
import LoadState from "./parts/LoadState.vue";
import { useLoad } from "./requests";
import { sections, type Section } from "./sections";
import type { Me } from "./session";
import TeamMenu from "./TeamMenu.vue";
import { toastText } from "./toast";
import { teamWords } from "./words";

const { me } = defineProps<{ me: Me }>();
const route = useRoute();
const router = useRouter();
const content = useTemplateRef("content");
const menuOpen = ref(false);

const isAllowed = ({ role }: Section) => role === "staff" || me.role === "admin";
const allowed = computed(() => sections.filter(isAllowed));
const section = computed(() => route.meta.section);
const start = useLoad(() => Promise.all([refreshBots(), router.isReady()]));

watch(route, () => (menuOpen.value = false));
watchEffect(() => {
  if (route.redirectedFrom && section.value && !isAllowed(section.value)) void router.push("/desk");
});
watchEffect(() => {
  const count = allowed.value.reduce((sum, { menu }) => sum + (menu?.count?.() ?? 0), 0);
  const title = [section.value?.title(), words.value.product].filter(Boolean).join(" · ");
  document.title = count ? `(${count}) ${title}` : title;
});
</script>

<template>
  <div class="shell" @keydown.esc="menuOpen = false">
    <button class="skip button" @click="content?.focus()">{{ teamWords.skip }}</button>
    <header class="bar">
      <IconButton
        icon="menu"
        :label="teamWords.menu"
        :aria-expanded="menuOpen"
        @click="menuOpen = !menuOpen"
      />
      <strong>{{ words.product }}</strong>
    </header>
    <TeamMenu class="menu" :class="{ open: menuOpen }" :sections="allowed" :me="me" />
    <main ref="content" tabindex="-1" :class="{ covered: menuOpen }">
      <LoadState :loaded="start">
        <RouterView v-if="section && isAllowed(section)" />
        <EmptyState v-else icon="lock" :title="teamWords[section ? 'adminsOnly' : 'noSuchScreen']">
          <template #action>
            <RouterLink class="button" to="/desk">{{ teamWords.toDesk }}</RouterLink>
          </template>
        </EmptyState>
      </LoadState>
      <template v-for="{ path, companion } in allowed" :key="path">
        <component :is="companion" v-if="companion" />
      </template>
      <p class="toast" role="status">{{ toastText }}</p>
    </main>
  </div>
</template>

<style scoped>
.shell {
  display: grid;
  grid-template: minmax(0, 1fr) / 216px minmax(0, 1fr);
  height: 100%;
}

.bar {
  display: none;
}

main {
  position: relative;
  overflow-y: auto;
  outline: 0;
}

.skip {
  position: fixed;
  z-index: 20;
  top: 8px;
  left: 8px;
}

.skip:not(:focus) {
  transform: translateY(-200%);
}

.toast {
  position: fixed;
  z-index: 10;
  bottom: 24px;
  left: 50%;
  max-width: calc(100% - 32px);
  border-radius: 10px;
  background: var(--text);
  color: var(--surface);
  transform: translateX(-50%);
  pointer-events: none;
}

.toast:not(:empty) {
  padding: 9px 16px;
}

@media (max-width: 820px) {
  .shell {
    grid-template: auto minmax(0, 1fr) / minmax(0, 1fr);
  }

  .bar {
    display: flex;
    align-items: center;
    gap: 6px;
    padding: 4px 8px;
    border-bottom: 1px solid var(--line);
  }

  .shell .menu:not(.open),
  .covered {
    display: none;
  }
}
</style>
