<script setup lang="ts">
import type { CannedReply } from "./types";
import { deskWords as say } from "./words";

/** `absence` says why there are no choices. */
defineProps<{ id: string; choices: CannedReply[]; active: number; absence: string }>();
defineEmits<{ pick: [reply: CannedReply] }>();

function reveal(option: unknown): void {
  if (option instanceof Element) option.scrollIntoView({ block: "nearest" });
}
</script>

<template>
  <!-- The text box keeps the focus, so a press here must not take it. -->
  <div class="picker" @mousedown.prevent>
    <ul
      v-if="choices.length"
      :id="id"
      class="rows"
      role="listbox"
      tabindex="0"
      :aria-label="say.canned.title"
    >
      <li
        v-for="(reply, index) in choices"
        :id="`${id}-${index}`"
        :key="reply.id"
        :ref="index === active ? reveal : undefined"
        class="row"
        role="option"
        :aria-selected="index === active"
        @click="$emit('pick', reply)"
      >
        <strong class="truncate">/{{ reply.shortcut }}</strong>
        <span class="aside truncate" dir="auto">{{ reply.text }}</span>
      </li>
    </ul>
    <p v-else class="aside" role="status">
      {{ absence }}
      <RouterLink to="/replies">{{ say.canned.manage }}</RouterLink>
    </p>
  </div>
</template>

<style scoped>
.picker {
  position: absolute;
  z-index: 2;
  right: 0;
  bottom: calc(100% + 6px);
  left: 0;
  border: 1px solid var(--line);
  border-radius: 14px;
  background: var(--surface-raised);
  box-shadow: var(--shadow);
  font-size: 14px;
}

ul {
  max-height: 36vh;
  padding: 6px;
  overflow-y: auto;
}

li[aria-selected="true"] {
  background: var(--selected);
}

strong {
  flex: none;
  max-width: 45%;
}

p {
  padding: 10px 14px;
}
</style>
