<script setup lang="ts">
import { computed, ref } from "vue";
import { useAction } from "../../composables/useAction";
import type { Chat } from "../../stores/chat";
import { words } from "../../text/words";
import AppDialog from "../base/AppDialog.vue";
import EditableField from "../base/EditableField.vue";
import FailureNote from "../base/FailureNote.vue";
import TextField from "../base/TextField.vue";
import ProfileCard from "./ProfileCard.vue";
import RequestButtons from "./RequestButtons.vue";

const MAX_GREETING_LENGTH = 200;

/** Someone else's profile. */
const { chat, userId } = defineProps<{ chat: Chat; userId: string }>();
defineEmits<{ close: []; message: [] }>();

const { contacts } = chat;
void chat.users.refresh([userId]);

const alias = computed(() => contacts.friends.value.get(userId));
const request = computed(() => contacts.pending.value.find(({ from }) => from === userId));
const greeting = ref(words.value.people.defaultGreeting(chat.peers.user(chat.userId).publicName));
const action = useAction();
const invite = () => action.run(() => contacts.invite(userId, greeting.value.trim()));
</script>

<template>
  <AppDialog :title="words.people.profile" @close="$emit('close')">
    <ProfileCard :chat="chat" :user-id="userId" />
    <template v-if="chat.peers.user(userId).kind === 'person'">
      <EditableField
        v-if="alias !== undefined"
        :label="words.people.alias"
        :value="alias"
        optional
        :save="(value) => contacts.setAlias(userId, value)"
      />
      <template v-else-if="request">
        <p dir="auto">{{ request.reason }}</p>
        <RequestButtons :contacts="contacts" :user-id="userId" />
      </template>
      <p v-else-if="contacts.invited.has(userId)" class="aside" role="status">
        {{ words.people.invited }}
      </p>
      <form v-else class="stack" @submit.prevent="invite">
        <TextField
          v-model="greeting"
          :label="words.people.greeting"
          :maxlength="MAX_GREETING_LENGTH"
        >
          <button class="button plain">{{ words.people.addFriend }}</button>
        </TextField>
        <FailureNote v-if="action.failed" />
      </form>
    </template>
    <button class="button" autofocus @click="$emit('message')">{{ words.people.message }}</button>
  </AppDialog>
</template>
