<script setup lang="ts">
import OptionList from "../../components/composer/OptionList.vue";
import type { CannedReply } from "./types";
import { deskWords as say } from "./words";

/** `absence` says why there are no choices. */
defineProps<{ id: string; choices: CannedReply[]; active: number; absence: string }>();
</script>

<template>
  <OptionList :id="id" :label="say.canned.title" :options="choices" :active="active">
    <template #default="{ option }">
      <strong class="truncate">/{{ option.shortcut }}</strong>
      <span class="aside truncate" dir="auto">{{ option.text }}</span>
    </template>
    <template #none>
      <p class="aside" role="status">
        {{ absence }} <RouterLink to="/replies">{{ say.canned.manage }}</RouterLink>
      </p>
    </template>
  </OptionList>
</template>

<style scoped>
.picker {
  width: 100%;
  font-size: 14px;
}

strong {
  flex: none;
  max-width: 45%;
}

p {
  padding: 10px 14px;
}
</style>
