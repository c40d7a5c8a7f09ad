<script setup lang="ts">
import { computed, ref, useTemplateRef } from "vue";
import { useChatScroll } from "../composables/useChatScroll";
import type { FrameLog } from "../stores/frameLog";
import { words } from "../text/words";
import AppIcon from "./base/AppIcon.vue";
import IconButton from "./base/IconButton.vue";

const ICONS = { sent: "up", received: "down", closed: "close" } as const;
const clock = new Intl.DateTimeFormat("en-GB", {
  hour: "2-digit",
  minute: "2-digit",
  second: "2-digit",
  fractionalSecondDigits: 3,
});

const { log } = defineProps<{ log: FrameLog }>();
defineEmits<{ close: [] }>();

const filter = ref("");
const shown = computed(() => {
  const wanted = filter.value.toLowerCase();
  return log.frames.value.filter(
    ({ label, text }) => !wanted || `${label} ${text}`.toLowerCase().includes(wanted),
  );
});

useChatScroll(useTemplateRef("viewport"));
</script>

<template>
  <section
    class="panel"
    tabindex="-1"
    :aria-label="words.frames.title"
    @keydown.esc="$emit('close')"
  >
    <header>
      <h2>{{ words.frames.title }}</h2>
      <IconButton icon="close" :label="words.close" @click="$emit('close')" />
    </header>
    <div class="tools">
      <input
        v-model="filter"
        class="field"
        :placeholder="words.frames.filter"
        :aria-label="words.frames.filter"
        spellcheck="false"
      />
      <button class="button quiet" @click="log.clear()">{{ words.frames.clear }}</button>
    </div>
    <div ref="viewport" class="viewport" tabindex="0">
      <ol>
        <li
          v-for="frame in shown"
          :key="frame.id"
          v-memo="[words]"
          :class="frame.direction"
          data-anchor
        >
          <p class="heading">
            <AppIcon :name="ICONS[frame.direction]" :size="14" />
            <span class="visually-hidden">{{ words.frames[frame.direction] }}</span>
            <b>{{ frame.label }}</b>
            <time>{{ clock.format(frame.time) }}</time>
          </p>
          <pre>{{ frame.text }}</pre>
          <p v-if="frame.omitted">{{ words.frames.omitted(frame.omitted) }}</p>
        </li>
      </ol>
      <p v-if="!shown.length" class="empty">{{ words.frames.empty }}</p>
    </div>
  </section>
</template>

<style scoped>
.panel {
  display: flex;
  flex-direction: column;
  outline: 0;
  background: var(--surface-sunken);
}

header {
  display: flex;
  flex: none;
  align-items: center;
  justify-content: space-between;
  height: var(--header-height);
  padding: 0 12px 0 16px;
  border-bottom: 1px solid var(--line);
}

h2 {
  font-size: 16px;
}

.tools {
  display: flex;
  gap: 6px;
  padding: 10px 10px 10px 16px;
  border-bottom: 1px solid var(--line);
  font-size: 14px;
}

.tools > * {
  min-height: 36px;
}

.viewport {
  position: relative;
  flex: 1;
  overflow-y: auto;
  overflow-anchor: none;
  outline-offset: -2px;
}

ol {
  margin: 0;
  padding: 0;
  list-style: none;
}

li {
  padding: 9px 16px;
  border-bottom: 1px solid var(--line);
  color: var(--text-muted);
  font: 12px/1.5 var(--font-mono);
}

.heading {
  display: flex;
  align-items: center;
  gap: 6px;
}

.sent .heading {
  color: var(--accent-text);
}

.received .heading {
  color: var(--good);
}

.closed .heading {
  color: var(--danger);
}

time {
  margin-left: auto;
  color: var(--text-muted);
}

pre {
  max-height: 12em;
  margin: 3px 0 0;
  overflow-y: auto;
  font: inherit;
  white-space: pre-wrap;
  word-break: break-all;
}

.empty {
  padding: 40px 16px;
  color: var(--text-muted);
  font-size: 14px;
  text-align: center;
}
</style>
