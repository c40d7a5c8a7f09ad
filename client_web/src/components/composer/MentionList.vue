<script setup lang="ts">
import type { Choice } from "../../composables/useMentionPicker";
import { words } from "../../text/words";
import PersonRow from "../people/PersonRow.vue";

defineProps<{ id: string; choices: Choice[]; active: number }>();
defineEmits<{ pick: [choice: Choice] }>();

function reveal(option: unknown): void {
  if (option instanceof Element) option.scrollIntoView({ block: "nearest" });
}
</script>

<template>
  <!-- The text box keeps the focus, so a press here must not take it. -->
  <ul :id="id" class="rows" role="listbox" :aria-label="words.mentions.title" @mousedown.prevent>
    <li
      v-for="(choice, index) in choices"
      :id="`${id}-${index}`"
      :key="choice === 'all' ? '' : choice.id"
      :ref="index === active ? reveal : undefined"
      class="row"
      role="option"
      :aria-selected="index === active"
      @click="$emit('pick', choice)"
    >
      <PersonRow
        v-if="choice === 'all'"
        :peer="{ id: '', kind: 'group', name: `@${words.mentions.all}`, publicName: '' }"
        :detail="words.mentions.allHelp"
      />
      <PersonRow v-else :peer="choice" />
    </li>
  </ul>
</template>

<style scoped>
ul {
  position: absolute;
  bottom: calc(100% + 6px);
  left: 0;
  width: min(300px, 100%);
  max-height: 40vh;
  padding: 6px;
  overflow-y: auto;
  border: 1px solid var(--line);
  border-radius: 14px;
  background: var(--surface-raised);
  box-shadow: var(--shadow);
}

li[aria-selected="true"] {
  background: var(--selected);
}
</style>
