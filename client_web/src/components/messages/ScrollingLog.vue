<script setup lang="ts">
import { onMounted, onUpdated, useTemplateRef } from "vue";
import { useChatScroll } from "../../composables/useChatScroll";
import { words } from "../../text/words";
import AppIcon from "../base/AppIcon.vue";

const NEAR_TOP_PX = 300;

/** The slot has one root. With `hasNewer`, its end is not the latest message. */
defineProps<{ busy?: boolean; hasNewer?: boolean }>();
const emit = defineEmits<{ nearTop: []; latest: [] }>();

const viewport = useTemplateRef<HTMLElement>("viewport");
const { following, scrollToEnd } = useChatScroll(viewport);

function reportTop(): void {
  if (viewport.value && viewport.value.scrollTop < NEAR_TOP_PX) emit("nearTop");
}

function showLatest(): void {
  scrollToEnd();
  emit("latest");
}

// A page too short to scroll raises no scroll event.
onMounted(reportTop);
onUpdated(reportTop);
defineExpose({ scrollToEnd, stopFollowing: () => (following.value = false) });
</script>

<template>
  <div class="scrolling">
    <div
      ref="viewport"
      class="viewport"
      role="log"
      tabindex="0"
      :aria-label="words.messages"
      :aria-busy="busy"
      @scroll.passive="reportTop"
    >
      <slot />
    </div>
    <button v-if="!following || hasNewer" class="latest" @click="showLatest">
      <AppIcon name="down" :size="16" />
      {{ words.jumpToLatest }}
    </button>
  </div>
</template>

<style scoped>
.scrolling {
  position: relative;
  flex: 1;
  min-height: 0;
}

.viewport {
  position: relative;
  height: 100%;
  overflow: hidden auto;
  overflow-anchor: none;
  overscroll-behavior: contain;
  outline-offset: -2px;
}

.latest {
  position: absolute;
  bottom: 12px;
  left: 50%;
  display: flex;
  align-items: center;
  gap: 6px;
  padding: 7px 14px 7px 11px;
  border: 1px solid var(--line);
  border-radius: 20px;
  background: var(--surface-raised);
  box-shadow: var(--shadow);
  font-size: 13px;
  font-weight: 600;
  white-space: nowrap;
  transform: translateX(-50%);
}
</style>
