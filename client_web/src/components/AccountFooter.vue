<script setup lang="ts">
import { computed } from "vue";
import type { Chat } from "../stores/chat";
import { words } from "../text/words";
import AppIcon from "./base/AppIcon.vue";
import IconButton from "./base/IconButton.vue";
import PeerAvatar from "./base/PeerAvatar.vue";
import PreferenceButtons from "./base/PreferenceButtons.vue";

const { chat } = defineProps<{ chat: Chat }>();
const emit = defineEmits<{ profile: []; signIn: []; signOut: [] }>();

const me = computed(() => chat.peers.user(chat.userId));
</script>

<template>
  <footer>
    <span v-if="chat.isGuest" class="guest"><AppIcon name="person" :size="18" /></span>
    <button
      v-else
      class="portrait"
      :aria-label="words.people.ownProfile"
      :title="words.people.ownProfile"
      @click="emit('profile')"
    >
      <PeerAvatar :peer="me" :size="34" />
    </button>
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
</template>

<style scoped>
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

.portrait {
  border-radius: 50%;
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
