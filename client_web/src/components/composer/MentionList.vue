<script setup lang="ts">
import type { Choice } from "../../composables/useMentionPicker";
import { words } from "../../text/words";
import PersonRow from "../people/PersonRow.vue";
import OptionList from "./OptionList.vue";

defineProps<{ id: string; choices: Choice[]; active: number }>();
</script>

<template>
  <OptionList
    :id="id"
    v-slot="{ option }"
    :label="words.mentions.title"
    :options="choices"
    :active="active"
  >
    <PersonRow
      v-if="option === 'all'"
      :peer="{ id: '', kind: 'group', name: `@${words.mentions.all}`, publicName: '' }"
      :detail="words.mentions.allHelp"
    />
    <PersonRow v-else :peer="option" />
  </OptionList>
</template>

<style scoped>
.picker {
  width: min(300px, 100%);
}
</style>
