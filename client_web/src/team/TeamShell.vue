<script setup lang="ts">
import { useFirstVisit } from "./setup/useFirstVisit";
import { computed, ref, useTemplateRef, watch, watchEffect } from "vue";
import { useRoute, useRouter } from "vue-router";
import AppIcon from "../components/base/AppIcon.vue";
import IconButton from "../components/base/IconButton.vue";
import UnreadBadge from "../components/base/UnreadBadge.vue";
import { words } from "../text/words";
import { refreshBots } from "./chosenBot";
import DeskCompanion from "./desk/DeskCompanion.vue";
import { live } from "./desk/live";
import EmptyState from "./parts/EmptyState.vue";
import LoadState from "./parts/LoadState.vue";
import { useLoad } from "./requests";
import { screenTitle } from "./router";
import { isAllowed } from "./screens";
import type { Me } from "./session";
import TeamMenu from "./TeamMenu.vue";
import { toastText } from "./toast";
import { teamWords } from "./words";

defineProps<{ me: Me }>();
const route = useRoute();
const router = useRouter();
const content = useTemplateRef<HTMLElement>("content");
const menuOpen = ref(false);

const screen = computed(() => route.meta.screen);
// A browser never fetches a failed module again, so only a reload can retry the first screen.
const firstScreen = router.isReady();
const start = useLoad(() => Promise.all([refreshBots(), firstScreen]));
firstScreen.catch(() => (start.reload = () => new Promise(() => location.reload())));

useFirstVisit();

watch(route, () => (menuOpen.value = false));
watch(
  () => route.path,
  (_, before) => {
    // The link that had the focus may have gone with its screen, or with the phone's menu.
    const isLost =
      !document.activeElement?.getClientRects().length || document.activeElement === document.body;
    if (isLost && before !== "/") content.value?.focus();
    content.value?.scrollTo(0, 0);
  },
  { flush: "post" },
);
watchEffect(() => {
  if (route.redirectedFrom && screen.value && !isAllowed(screen.value)) void router.push("/desk");
});

watchEffect(() => {
  const title = [screenTitle.value, words.value.product].filter(Boolean).join(" · ");
  document.title = live.attention ? `(${live.attention}) ${title}` : title;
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
      <RouterLink
        v-if="live.attention && route.path !== '/desk'"
        class="to-desk"
        to="/desk"
        :title="teamWords.toDesk"
      >
        <AppIcon name="inbox" /><UnreadBadge :count="live.attention" />
      </RouterLink>
    </header>
    <TeamMenu class="menu" :class="{ open: menuOpen }" :me="me" @chosen="menuOpen = false" />
    <main ref="content" tabindex="-1" :class="{ covered: menuOpen }">
      <LoadState :loaded="start">
        <RouterView v-if="screen && isAllowed(screen)" />
        <EmptyState v-else icon="lock" :title="teamWords[screen ? 'adminsOnly' : 'noSuchScreen']">
          <template #action>
            <RouterLink class="button" to="/desk">{{ teamWords.toDesk }}</RouterLink>
          </template>
        </EmptyState>
      </LoadState>
      <DeskCompanion />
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

.to-desk {
  display: flex;
  align-items: center;
  gap: 4px;
  margin-inline-start: auto;
  padding: 8px;
  color: var(--text-muted);
  text-decoration: none;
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
