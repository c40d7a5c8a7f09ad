<script setup lang="ts">
import { computed, ref } from "vue";
import logo from "../assets/logo.svg";
import type { PublicConfig } from "../protocol/http";
import type { Chat } from "../stores/chat";
import { describePeer } from "../stores/peers";
import { words } from "../text/words";
import AppIcon from "./AppIcon.vue";
import ConversationRow from "./ConversationRow.vue";
import IconButton from "./IconButton.vue";
import NewChatForm from "./NewChatForm.vue";
import PeerAvatar from "./PeerAvatar.vue";
import PreferenceButtons from "./PreferenceButtons.vue";

const { chat, config } = defineProps<{ chat: Chat; config: PublicConfig; current: string }>();
const emit = defineEmits<{ open: [target: string]; signIn: []; signOut: [] }>();

const me = computed(() => describePeer(chat.login.userId, chat.users, config));
const startingChat = ref(false);

function start(target: string): void {
  startingChat.value = false;
  emit("open", target);
}
</script>

<template>
  <aside class="sidebar">
    <header>
      <img :src="logo" alt="" width="30" height="30" />
      <h1>{{ words.product }}</h1>
      <IconButton
        v-if="!chat.isGuest"
        icon="plus"
        :label="words.newChat"
        :aria-expanded="startingChat"
        @click="startingChat = !startingChat"
      />
    </header>
    <NewChatForm v-if="startingChat" @start="start" @cancel="startingChat = false" />
    <nav :aria-label="words.conversations">
      <h2>{{ words.conversations }}</h2>
      <ul>
        <li v-for="summary in chat.conversations.all.value" :key="summary.target">
          <ConversationRow
            :summary="summary"
            :peer="describePeer(summary.target, chat.users, config)"
            :aria-current="summary.target === current"
            @click="emit('open', summary.target)"
          />
        </li>
      </ul>
    </nav>
    <footer>
      <span v-if="chat.isGuest" class="guest"><AppIcon name="person" :size="18" /></span>
      <PeerAvatar v-else :peer="me" :size="34" />
      <div class="me">
        <p class="name truncate" :title="me.id">{{ chat.isGuest ? words.guest : me.name }}</p>
        <p class="state truncate" :class="chat.state.value" role="status">
          {{ words.connection[chat.state.value] }}
        </p>
      </div>
      <PreferenceButtons />
      <IconButton v-if="chat.isGuest" icon="signIn" :label="words.signIn" @click="emit('signIn')" />
      <IconButton v-else icon="signOut" :label="words.signOut" @click="emit('signOut')" />
    </footer>
  </aside>
</template>

<style scoped>
.sidebar {
  display: flex;
  flex-direction: column;
  background: var(--surface-sunken);
}

header {
  display: flex;
  flex: none;
  align-items: center;
  gap: 10px;
  height: var(--header-height);
  padding: 0 12px 0 20px;
}

h1 {
  flex: 1;
  font-size: 18px;
  letter-spacing: -0.01em;
}

nav {
  flex: 1;
  padding: 0 10px 10px;
  overflow-y: auto;
}

h2 {
  padding: 8px 10px;
  color: var(--text-muted);
  font-size: 12.5px;
  font-weight: 600;
}

ul {
  display: flex;
  flex-direction: column;
  gap: 2px;
  margin: 0;
  padding: 0;
  list-style: none;
}

footer {
  display: flex;
  align-items: center;
  padding: 12px 10px max(12px, env(safe-area-inset-bottom)) 18px;
  border-top: 1px solid var(--line);
}

.guest {
  display: grid;
  flex: none;
  place-items: center;
  width: 34px;
  height: 34px;
  border-radius: 50%;
  background: var(--line);
  color: var(--text-muted);
}

.me {
  flex: 1;
  min-width: 0;
  margin-left: 10px;
  line-height: 1.35;
}

.name {
  font-size: 14px;
  font-weight: 600;
}

.state {
  color: var(--text-muted);
  font-size: 12px;
}

.state::before {
  content: "";
  display: inline-block;
  width: 7px;
  height: 7px;
  margin: 0 5px 1px 0;
  border-radius: 50%;
  background: var(--warning);
}

.state.online::before {
  background: var(--good);
}
</style>
