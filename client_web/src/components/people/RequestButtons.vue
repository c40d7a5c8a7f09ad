<script setup lang="ts">
import { useAction } from "../../composables/useAction";
import type { Contacts } from "../../stores/contacts";
import { words } from "../../text/words";
import FailureNote from "../base/FailureNote.vue";

const { contacts, userId } = defineProps<{ contacts: Contacts; userId: string }>();
const action = useAction();
const answer = (how: "accepted" | "rejected") => action.run(() => contacts.answer(userId, how));
</script>

<template>
  <div class="buttons">
    <button class="button plain small" @click="answer('rejected')">
      {{ words.people.reject }}
    </button>
    <button class="button small" @click="answer('accepted')">{{ words.people.accept }}</button>
  </div>
  <FailureNote v-if="action.failed" />
</template>
