<script setup lang="ts">
import EntryCard from "../components/entry/EntryCard.vue";
import PasswordForm from "../components/entry/PasswordForm.vue";
import { usePagePreferences } from "../composables/usePagePreferences";
import { words } from "../text/words";
import { session } from "./session";
import TeamShell from "./TeamShell.vue";
import { teamWords } from "./words";

const { state, me } = session;

usePagePreferences();
</script>

<template>
  <TeamShell v-if="me && me.role !== 'member'" :key="me.token" :me="me" />
  <EntryCard v-else-if="me" :title="teamWords.notStaffTitle">
    <p class="aside centred">{{ teamWords.notStaff }}</p>
    <a class="button" href="./">{{ teamWords.openChat }}</a>
    <button class="button quiet" @click="session.signOut()">{{ words.signOut }}</button>
  </EntryCard>
  <EntryCard v-else-if="state === 'signedOut'" :title="words.signInTitle">
    <PasswordForm :account="session" />
  </EntryCard>
  <EntryCard v-else-if="state === 'unreachable'" :title="words.problemTitle">
    <p class="aside centred" role="alert">{{ teamWords.unreachable }}</p>
    <button class="button" @click="session.enter()">{{ words.tryAgain }}</button>
  </EntryCard>
  <main v-else class="waiting">
    <span class="spinner" role="status" :aria-label="words.loading" />
  </main>
</template>

<style scoped>
.centred {
  margin-bottom: 12px;
  text-align: center;
}
</style>
