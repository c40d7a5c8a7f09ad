<script setup lang="ts" generic="Key extends string">
import { useId } from "vue";

/** Radio buttons, each a card with a line of explanation. */
defineProps<{ label: string; options: { key: Key; title: string; note: string }[] }>();
const chosen = defineModel<Key>({ required: true });
const name = useId();
</script>

<template>
  <fieldset>
    <legend>{{ label }}</legend>
    <label v-for="{ key, title, note } in options" :key="key" class="check">
      <input v-model="chosen" type="radio" :name="name" :value="key" />
      <span>
        <strong>{{ title }}</strong>
        <span class="note">{{ note }}</span>
      </span>
    </label>
  </fieldset>
</template>

<style scoped>
fieldset {
  display: grid;
  grid-template-columns: repeat(auto-fit, minmax(min(200px, 100%), 1fr));
  gap: 8px;
}

legend {
  margin-bottom: 5px;
}

label {
  gap: 10px;
  padding: 9px 12px;
  border: 1px solid var(--line-strong);
  border-radius: 10px;
  cursor: pointer;
}

label:hover {
  background: var(--hover);
}

label:has(:checked) {
  border-color: var(--accent-text);
  background: var(--selected);
}

.note {
  display: block;
  color: var(--text-muted);
  font-size: 12.5px;
  line-height: 1.35;
}
</style>
