<script setup lang="ts">
import { computed } from "vue";
import logo from "../assets/logo.svg";
import type { Conversation } from "../protocol/types";
import type { Chat } from "../stores/chat";
import type { Summary } from "../stores/conversations";
import { words } from "../text/words";
import AccountFooter from "./AccountFooter.vue";
import IconButton from "./base/IconButton.vue";
import LongList from "./base/LongList.vue";
import SegmentedSwitch from "./base/SegmentedSwitch.vue";
import UnreadBadge from "./base/UnreadBadge.vue";
import ConversationRow from "./ConversationRow.vue";
import ContactsPanel from "./people/ContactsPanel.vue";
import TeamLinks from "./TeamLinks.vue";

type SidebarView = "chats" | "contacts";

const { chat, current } = defineProps<{ chat: Chat; current?: string }>();
const emit = defineEmits<{
  open: [conversation: Conversation];
  profile: [userId: string];
  newGroup: [];
  signIn: [];
  signOut: [];
}>();
const view = defineModel<SidebarView>("view", { required: true });

const chats = computed(() => chat.conversations.shown.value);
const targetOf = ({ conversation }: Summary) => conversation.target;
// A chat with no messages is last of all, which is no reason to draw them all.
const currentAt = computed(() =>
  Math.max(
    0,
    chats.value.findIndex((each) => each.last && targetOf(each) === current),
  ),
);

const views = computed((): { key: SidebarView; label: string }[] => [
  { key: "chats", label: words.value.chats },
  { key: "contacts", label: words.value.people.contacts },
]);
</script>

<template>
  <aside class="sidebar">
    <header>
      <img :src="logo" alt="" width="30" height="30" />
      <h1>{{ words.product }}</h1>
      <IconButton
        v-if="!chat.isGuest"
        icon="plus"
        :label="words.groups.new"
        @click="emit('newGroup')"
      />
    </header>
    <SegmentedSwitch
      v-if="!chat.isGuest"
      v-slot="{ option }"
      v-model="view"
      class="views"
      :options="views"
    >
      <UnreadBadge
        v-if="option === 'contacts'"
        :count="chat.contacts.pending.value.length"
        :label="words.people.pending"
      />
      <UnreadBadge v-else-if="view !== 'chats'" :count="chat.conversations.unread.value" />
    </SegmentedSwitch>
    <ContactsPanel
      v-if="view === 'contacts'"
      class="scroller"
      :chat="chat"
      @profile="emit('profile', $event)"
    />
    <nav v-else class="scroller" :aria-label="words.conversations">
      <LongList v-slot="{ item }" :items="chats" :key-of="targetOf" :reach="currentAt">
        <ConversationRow
          :chat="chat"
          :summary="item"
          :aria-current="targetOf(item) === current"
          @open="emit('open', item.conversation)"
      /></LongList>
      <p v-if="!chats.length" class="aside none">{{ words.noChats }}</p>
    </nav>
    <TeamLinks :role="chat.config().role" />
    <AccountFooter
      :chat="chat"
      @profile="emit('profile', chat.userId)"
      @sign-in="emit('signIn')"
      @sign-out="emit('signOut')"
    />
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

.views {
  margin: 0 12px 10px;
}

.none {
  padding: 10px;
}

.scroller {
  flex: 1;
  padding: 0 10px 10px;
  overflow-y: auto;
}
</style>
