<script setup lang="ts">
import { computed, watchEffect } from "vue";
import ChatPage from "./components/ChatPage.vue";
import EntryCard from "./components/EntryCard.vue";
import SignInForm from "./components/SignInForm.vue";
import type { Account } from "./stores/account";
import { theme } from "./stores/preferences";
import { locale, words } from "./text/words";

const { account } = defineProps<{ account: Account }>();
const screen = computed(() => account.screen.value);
const config = computed(() => account.config.value);

watchEffect(() => {
  document.documentElement.lang = locale.value;
  document.documentElement.dataset.theme = theme.value;
  const unread = screen.value.name === "chat" ? screen.value.chat.conversations.unread.value : 0;
  document.title = unread ? `(${unread}) ${words.value.product}` : words.value.product;
});
</script>

<template>
  <ChatPage
    v-if="screen.name === 'chat' && config"
    :key="screen.chat.login.token"
    :chat="screen.chat"
    :config="config"
    @sign-in="account.askForLogin()"
    @sign-out="account.signOut(screen.chat)"
  />
  <EntryCard v-else-if="screen.name === 'signIn'" :title="words.signInTitle">
    <SignInForm :problem="screen.problem" :submit="(login) => account.signIn(login)" />
    <button v-if="config?.guests" class="button quiet" @click="account.enter()">
      {{ words.continueAsGuest }}
    </button>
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
