<script setup lang="ts">
import { ref, watch } from "vue";
import { Saved } from "../../stores/saved";
import { countLabel } from "../../text/content";
import SearchBox from "../parts/SearchBox.vue";
import ChatList from "./ChatList.vue";
import { isMine, keyOf, nameOf } from "./chats";
import { live, onDeskEvent } from "./live";
import PresenceBar from "./PresenceBar.vue";
import SearchResults from "./SearchResults.vue";
import { LISTS, type ListName } from "./types";
import { deskWords as say } from "./words";

const saved = new Saved<ListName>("desk-list", "tab");
const list = ref(LISTS.find((name) => name === saved.read()) ?? "queue");
const query = ref("");
watch(list, (name) => saved.write(name));

// The list follows a conversation that its reader has just taken from it.
onDeskEvent(({ chats = [], isOwn }) => {
  if (isOwn && chats.some((chat) => isMine(chat) && keyOf(nameOf(chat)) === live.shown)) {
    list.value = "mine";
  }
});
</script>

<template>
  <section class="pane" :aria-label="say.conversations">
    <PresenceBar />
    <div class="controls">
      <SearchBox v-model="query" class="search" maxlength="200" :label="say.search.label" />
      <div v-if="!query" class="tabs" role="group" :aria-label="say.listsLabel">
        <button
          v-for="name in LISTS"
          :key="name"
          :aria-pressed="name === list"
          @click="list = name"
        >
          {{ say.lists[name] }}
          <span v-if="live.counts[name]" class="count" :class="name">
            {{ countLabel(live.counts[name]) }}
          </span>
        </button>
      </div>
    </div>
    <SearchResults v-if="query" :key="`search ${query}`" class="items" :query="query" />
    <ChatList v-else :key="list" class="items" :list="list" @queue="list = 'queue'" />
  </section>
</template>

<style scoped>
.pane {
  display: flex;
  flex-direction: column;
}

.controls {
  display: grid;
  gap: 8px;
  padding: 0 10px 10px;
  border-bottom: 1px solid var(--line);
}

.controls .search {
  width: 100%;
}

.tabs {
  display: grid;
  grid-template-columns: repeat(3, auto);
  padding: 3px;
  border-radius: 11px;
  background: var(--hover);
}

.tabs button {
  display: flex;
  align-items: center;
  justify-content: center;
  gap: 4px;
  min-height: 30px;
  padding: 0 3px;
  border-radius: 8px;
  outline-offset: -2px;
  color: var(--text-muted);
  font-size: 13px;
  font-weight: 600;
  white-space: nowrap;
}

.tabs [aria-pressed="true"] {
  background: var(--surface);
  color: var(--text);
}

.count {
  font-size: 11px;
  font-variant-numeric: tabular-nums;
}

.count:is(.queue, .followUps) {
  min-width: 17px;
  padding: 0 4px;
  border-radius: 9px;
  background: var(--accent);
  color: var(--on-accent);
}

.items {
  position: relative;
  flex: 1;
  padding: 6px;
  overflow-y: auto;
}
</style>
