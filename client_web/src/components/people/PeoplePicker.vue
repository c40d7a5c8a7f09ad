<script setup lang="ts">
import { computed, ref, watch } from "vue";
import { isGroup } from "../../protocol/types";
import type { Chat } from "../../stores/chat";
import { isGoneBot, matches } from "../../stores/peers";
import { words } from "../../text/words";
import LongList from "../base/LongList.vue";
import PeopleSearch from "./PeopleSearch.vue";
import PersonRow from "./PersonRow.vue";

/** Offers friends, the people and bots in the chat list, and whoever a search finds. */
const { chat, except } = defineProps<{ chat: Chat; except: string[] }>();
const chosen = defineModel<string[]>({ required: true });

const query = ref("");
const found = ref<string[]>([]);
const everFound = ref<string[]>([]);
watch(query, () => (found.value = []));
watch(found, (ids) => everFound.value.push(...ids));

const offered = computed(() => {
  const recent = chat.conversations.all.value.flatMap(({ conversation }) =>
    isGroup(conversation) ? [] : conversation.target,
  );
  const excepted = new Set(except);
  return chat.peers
    .sorted([...chat.contacts.friends.value.keys(), ...recent, ...everFound.value])
    .filter((peer) => !excepted.has(peer.id) && !isGoneBot(peer))
    .filter((peer) => matches(peer, query.value) || found.value.includes(peer.id));
});
</script>

<template>
  <PeopleSearch v-model="query" :users="chat.users" @found="found = $event" />
  <LongList v-if="offered.length" v-slot="{ item: peer }" :items="offered" :key-of="({ id }) => id">
    <label class="row">
      <PersonRow :peer="peer" />
      <input v-model="chosen" type="checkbox" :value="peer.id" />
    </label>
  </LongList>
  <p v-else-if="!query" class="aside">{{ words.groups.noCandidates }}</p>
</template>

<style scoped>
ul {
  max-height: min(280px, 34vh);
  margin: -6px -10px;
  overflow-y: auto;
}

input {
  width: 18px;
  height: 18px;
  accent-color: var(--accent);
}
</style>
