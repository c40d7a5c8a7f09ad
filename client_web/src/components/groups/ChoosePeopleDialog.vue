<script setup lang="ts">
import { ref } from "vue";
import { useAction } from "../../composables/useAction";
import type { Chat } from "../../stores/chat";
import { words } from "../../text/words";
import AppDialog from "../base/AppDialog.vue";
import FailureNote from "../base/FailureNote.vue";
import PeoplePicker from "../people/PeoplePicker.vue";

const { act } = defineProps<{
  chat: Chat;
  title: string;
  verb: string;
  except: string[];
  act: (userIds: string[]) => Promise<boolean>;
}>();
const emit = defineEmits<{ close: [] }>();

const chosen = ref<string[]>([]);
const action = useAction();

async function submit(): Promise<void> {
  if (chosen.value.length && (await action.run(() => act(chosen.value)))) emit("close");
}
</script>

<template>
  <AppDialog :title="title" @close="emit('close')">
    <slot />
    <PeoplePicker v-model="chosen" :chat="chat" :except="except" />
    <FailureNote v-if="action.failed" />
    <div class="buttons">
      <p class="aside count" role="status">{{ words.groups.chosen(chosen.length) }}</p>
      <button
        class="button"
        :aria-disabled="!chosen.length"
        :aria-busy="action.busy"
        @click="submit"
      >
        {{ verb }}
      </button>
    </div>
  </AppDialog>
</template>

<style scoped>
.count {
  flex: 1;
}
</style>
