<script setup lang="ts">
import AppDialog from "../../components/base/AppDialog.vue";
import CopyField from "../parts/CopyField.vue";
import type { User } from "./users";
import { userWords as say } from "./words";

defineProps<{ user: User; link: string }>();
const emit = defineEmits<{ close: [] }>();
</script>

<template>
  <AppDialog :title="say.linkTitle(user.displayName)" @close="emit('close')">
    <p>{{ say.linkHelp(user.userId) }}</p>
    <CopyField :label="say.link" :text="link" />
    <p class="aside">{{ say.linkOnce }}</p>
    <div class="buttons">
      <button class="button" @click="emit('close')">{{ say.done }}</button>
    </div>
  </AppDialog>
</template>
