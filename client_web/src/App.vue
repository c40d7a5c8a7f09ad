<script setup lang="ts">
import { computed, watchEffect } from "vue";
import ChatPage from "./components/ChatPage.vue";
import EntryCard from "./components/entry/EntryCard.vue";
import LinkForm from "./components/entry/LinkForm.vue";
import SignInForm from "./components/entry/SignInForm.vue";
import { usePagePreferences } from "./composables/usePagePreferences";
import type { Account } from "./stores/account";
import { countLabel } from "./text/content";
import { words } from "./text/words";

const { account } = defineProps<{ account: Account }>();
const screen = computed(() => account.screen.value);
const config = computed(() => account.config.value);

usePagePreferences();
watchEffect(() => {
  const unread = screen.value.name === "chat" ? screen.value.chat.conversations.unread.value : 0;
  document.title = unread ? `(${countLabel(unread)}) ${words.value.product}` : words.value.product;
});
</script>

<template>
  <ChatPage
    v-if="screen.name === 'chat'"
    :key="screen.chat.login.token"
    :chat="screen.chat"
    @sign-in="account.askForLogin()"
    @sign-out="account.signOut(screen.chat)"
  />
  <EntryCard v-else-if="screen.name === 'signIn'" :title="words.signInTitle">
    <SignInForm :account="account" :revoked="screen.revoked" />
    <button v-if="config?.guests" class="button quiet" @click="account.enter()">
      {{ words.continueAsGuest }}
    </button>
  </EntryCard>
  <EntryCard
    v-else-if="screen.name === 'link'"
    :title="screen.userId === null ? words.entry.adminTitle : words.entry.resetTitle"
  >
    <LinkForm :account="account" :link="screen.link" :user-id="screen.userId" />
  </EntryCard>
  <EntryCard v-else-if="screen.name === 'linkDead'" :title="words.linkDeadTitle">
    <p class="explanation" role="alert">{{ words.linkDead }}</p>
    <button class="button" @click="account.enter()">{{ words.continue }}</button>
  </EntryCard>
  <EntryCard v-else-if="screen.name === 'problem'" :title="words.problemTitle">
    <p class="explanation" role="alert">{{ words.problem[screen.problem] }}</p>
    <button class="button" @click="account.enter()">{{ words.tryAgain }}</button>
    <button
      v-if="screen.problem !== 'unreachable'"
      class="button quiet"
      @click="account.askForLogin()"
    >
      {{ words.signIn }}
    </button>
  </EntryCard>
  <main v-else class="starting">
    <span class="spinner" role="status" :aria-label="words.loading" />
  </main>
</template>

<style scoped>
.starting {
  display: grid;
  place-items: center;
  height: 100%;
}
.explanation {
  margin-bottom: 12px;
  color: var(--text-muted);
  text-align: center;
}
</style>
