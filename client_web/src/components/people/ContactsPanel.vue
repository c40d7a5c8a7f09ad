<script setup lang="ts">
import { computed, ref, watch } from "vue";
import type { Chat } from "../../stores/chat";
import { matches } from "../../stores/peers";
import { words } from "../../text/words";
import PeopleList from "./PeopleList.vue";
import PeopleSearch from "./PeopleSearch.vue";
import PersonRow from "./PersonRow.vue";
import RequestButtons from "./RequestButtons.vue";

const { chat } = defineProps<{ chat: Chat }>();
defineEmits<{ profile: [userId: string] }>();

const query = ref("");
const found = ref<string[]>([]);
watch(query, () => (found.value = []));

const friends = computed(() => chat.peers.people(chat.contacts.friends.value.keys()));
const matching = computed(() => friends.value.filter((peer) => matches(peer, query.value)));
</script>

<template>
  <div>
    <PeopleSearch v-model="query" class="search" :users="chat.users" @found="found = $event" />
    <section v-if="found.length" :aria-label="words.people.results">
      <h2>{{ words.people.results }}</h2>
      <PeopleList
        :people="found.map((id) => chat.peers.user(id))"
        @profile="$emit('profile', $event)"
      />
    </section>
    <section v-if="chat.contacts.pending.value.length" :aria-label="words.people.requests">
      <h2>{{ words.people.requests }}</h2>
      <ul class="rows">
        <li v-for="{ from, reason } in chat.contacts.pending.value" :key="from" class="request">
          <button class="row" @click="$emit('profile', from)">
            <PersonRow :peer="chat.peers.user(from)" :detail="reason || undefined" />
          </button>
          <RequestButtons :contacts="chat.contacts" :user-id="from" />
        </li>
      </ul>
    </section>
    <section v-if="matching.length || !query" :aria-label="words.people.friends">
      <h2>{{ words.people.friends }}</h2>
      <PeopleList :people="matching" @profile="$emit('profile', $event)" />
      <p v-if="!friends.length" class="aside none">{{ words.people.noFriends }}</p>
    </section>
  </div>
</template>

<style scoped>
.search {
  padding: 2px 0 0 2px;
}

h2 {
  padding: 14px 10px 6px;
  color: var(--text-muted);
  font-size: 12.5px;
  font-weight: 600;
}

.request {
  display: grid;
  grid-template-columns: minmax(0, 1fr);
  gap: 4px;
  padding: 2px 8px 8px 0;
  border: 1px solid var(--line);
  border-radius: 12px;
  background: var(--surface-raised);
}

.none {
  padding: 0 10px;
}
</style>
