<script setup lang="ts">
import { computed, ref } from "vue";
import { useRoute } from "vue-router";
import FailureNote from "../../components/base/FailureNote.vue";
import { words } from "../../text/words";
import EmptyState from "../parts/EmptyState.vue";
import LoadState from "../parts/LoadState.vue";
import { problemOf } from "../requests";
import { keyOf, linkOf, nameOf } from "./chats";
import ListRow from "./ListRow.vue";
import { live } from "./live";
import { useSearch } from "./search";
import { deskWords as say } from "./words";

const FIRST_CUSTOMERS = 4;

const { query } = defineProps<{ query: string }>();
const route = useRoute();
const { messages, customers, more } = useSearch(query);
const showsAll = ref(false);
const people = computed(() => customers.data?.customers ?? []);
</script>

<template>
  <div>
    <FailureNote v-if="customers.error && !messages.error">
      {{ problemOf(customers.error) }}
      <button class="link-button" @click="customers.reload()">{{ words.tryAgain }}</button>
    </FailureNote>
    <template v-if="people.length">
      <h2>{{ say.search.customers }}</h2>
      <ul class="rows" :aria-label="say.search.customers">
        <ListRow
          v-for="hit in showsAll ? people : people.slice(0, FIRST_CUSTOMERS)"
          :key="keyOf(nameOf(hit))"
          :to="linkOf(nameOf(hit))"
          :customer="hit.customer"
          :at="hit.activeAt"
          :is-current="!route.query.at && keyOf(nameOf(hit)) === live.shown"
        >
          <span class="truncate" dir="auto">
            {{ hit.matched === hit.customer.name ? hit.customer.id : hit.matched }}
          </span>
        </ListRow>
      </ul>
      <button
        v-if="!showsAll && people.length > FIRST_CUSTOMERS"
        class="button quiet small"
        @click="showsAll = true"
      >
        {{ say.search.moreCustomers }}
      </button>
    </template>
    <LoadState v-slot="{ data }" :loaded="messages">
      <p v-if="data.isPartial" class="aside indexing" role="status">{{ say.search.indexing }}</p>
      <template v-if="data.messages.length">
        <h2>{{ words.messages }}</h2>
        <ul class="rows" :aria-label="words.messages">
          <ListRow
            v-for="hit in data.messages"
            :key="hit.id"
            :to="`${linkOf(nameOf(hit))}?at=${hit.id}`"
            :customer="hit.customer"
            :at="hit.sentAt"
            :is-current="route.query.at === hit.id"
          >
            <span class="snippet clamped" dir="auto">
              <span
                v-if="hit.kind !== 'customer'"
                class="tag"
                :class="hit.kind === 'note' ? 'warning' : 'muted'"
              >
                {{ say.kinds[hit.kind] }}
              </span>
              <component
                :is="isMatch ? 'mark' : 'span'"
                v-for="({ text, isMatch }, index) in hit.snippet"
                :key="index"
                >{{ text }}</component
              >
            </span>
          </ListRow>
        </ul>
      </template>
      <EmptyState
        v-else-if="!data.isPartial && !data.next && !people.length && !customers.busy"
        icon="search"
        role="status"
        :title="say.search.nothing"
      >
        {{ say.search.nothingHelp }}
      </EmptyState>
      <button v-if="data.next" class="button quiet small" :aria-busy="messages.busy" @click="more">
        {{ say.more }}
      </button>
    </LoadState>
  </div>
</template>

<style scoped>
h2 {
  margin: 8px 8px 2px;
  color: var(--text-muted);
  font-size: 12px;
}

.indexing {
  margin: 6px 8px;
}

.snippet .tag {
  margin-inline-end: 4px;
}

mark {
  border-radius: 3px;
  background: var(--mention-surface);
  color: var(--text);
}

.button {
  width: 100%;
}
</style>
