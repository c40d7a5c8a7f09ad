<script setup lang="ts" generic="Option">
/** Options above a text box, which keeps the focus and names the active one as `${id}-${index}`. */
defineProps<{ id: string; label: string; options: Option[]; active: number }>();
defineEmits<{ pick: [option: Option] }>();

function reveal(option: unknown): void {
  if (option instanceof Element) option.scrollIntoView({ block: "nearest" });
}
</script>

<template>
  <div class="picker" @mousedown.prevent>
    <ul v-if="options.length" :id="id" class="rows" role="listbox" tabindex="0" :aria-label="label">
      <li
        v-for="(option, index) in options"
        :id="`${id}-${index}`"
        :key="index"
        :ref="index === active ? reveal : undefined"
        class="row"
        role="option"
        :aria-selected="index === active"
        @click="$emit('pick', option)"
      >
        <slot :option="option" />
      </li>
    </ul>
    <slot v-else name="none" />
  </div>
</template>

<style scoped>
.picker {
  position: absolute;
  z-index: 2;
  bottom: calc(100% + 6px);
  left: 0;
  border: 1px solid var(--line);
  border-radius: 14px;
  background: var(--surface-raised);
  box-shadow: var(--shadow);
}

ul {
  max-height: 38vh;
  padding: 6px;
  overflow-y: auto;
}

li[aria-selected="true"] {
  background: var(--selected);
}
</style>
