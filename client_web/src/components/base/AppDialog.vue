<script setup lang="ts">
import { onBeforeUnmount, onMounted, onUnmounted, useTemplateRef } from "vue";
import { words } from "../../text/words";
import IconButton from "./IconButton.vue";

/** Open for as long as it is mounted. The browser traps the focus, and gives it back. */
defineProps<{ title: string; fullScreen?: boolean }>();
const emit = defineEmits<{ close: [] }>();

const dialog = useTemplateRef<HTMLDialogElement>("dialog");
onMounted(() => dialog.value?.showModal());
onBeforeUnmount(() => dialog.value?.close());

// What it did may have removed the button that opened it. The focus then stays close by.
const around: HTMLElement[] = [];
for (let each = document.activeElement?.parentElement; each; each = each.parentElement) {
  if (each.closest("#app")) around.push(each);
}
onUnmounted(() => {
  const nearest = around.find((each) => each.getClientRects().length);
  if (!nearest || document.activeElement !== document.body) return;
  if (nearest.tabIndex < 0) nearest.tabIndex = -1;
  nearest.focus({ preventScroll: true });
});
</script>

<template>
  <dialog
    ref="dialog"
    :class="{ full: fullScreen }"
    :aria-label="title"
    @close="emit('close')"
    @mousedown.self.prevent="emit('close')"
  >
    <header>
      <h2 class="truncate">{{ title }}</h2>
      <slot name="actions" />
      <IconButton icon="close" :label="words.close" @click="emit('close')" />
    </header>
    <div class="content"><slot /></div>
  </dialog>
</template>

<style scoped>
dialog[open] {
  display: flex;
  flex-direction: column;
  width: 420px;
  max-width: calc(100% - 24px);
  max-height: min(720px, 100% - 24px);
  padding: 0;
  border: 1px solid var(--line);
  border-radius: 18px;
  background: var(--surface-raised);
  box-shadow: var(--shadow);
  color: var(--text);
  font-size: 15px;
  text-align: start;
}

dialog::backdrop {
  background: rgb(10 12 18 / 50%);
}

header {
  display: flex;
  align-items: center;
  gap: 4px;
  padding: 12px 12px 4px 20px;
}

h2 {
  flex: 1;
  font-size: 17px;
}

.content {
  display: grid;
  grid-template-columns: minmax(0, 1fr);
  gap: 16px;
  padding: 8px 20px 20px;
  overflow-y: auto;
  overflow-wrap: anywhere;
}

dialog.full {
  width: 100%;
  max-width: none;
  height: 100%;
  max-height: none;
  border: 0;
  border-radius: 0;
  background: var(--surface-sunken);
}

.full .content {
  flex: 1;
  grid-template-rows: minmax(0, 1fr);
  place-items: center;
  padding: 8px;
}
</style>
