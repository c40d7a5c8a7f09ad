<script setup lang="ts">
import { computed } from "vue";
import { useRoute } from "vue-router";
import EmptyState from "../parts/EmptyState.vue";
import { screenTitle } from "../router";
import { keyOf } from "./chats";
import ChatView from "./ChatView.vue";
import ListPane from "./ListPane.vue";
import { deskWords as say } from "./words";

const { bot, customer } = defineProps<{ bot?: string; customer?: string }>();
const route = useRoute();

const name = computed(() => (bot && customer ? { bot, customer } : null));
const at = computed(() => /^\d{1,19}$/.exec(String(route.query.at))?.[0]);
</script>

<template>
  <div class="desk">
    <h1 class="visually-hidden">{{ screenTitle }}</h1>
    <ListPane class="lists" :class="{ behind: name }" />
    <ChatView v-if="name" :key="`${keyOf(name)} ${at}`" :name="name" :at="at" />
    <div v-else class="idle">
      <EmptyState icon="chat" :title="say.chooseTitle">{{ say.choose }}</EmptyState>
    </div>
  </div>
</template>

<style scoped>
.desk {
  container: desk / inline-size;
  display: flex;
  height: 100%;
  overflow: hidden;
}

.lists {
  flex: none;
  width: clamp(292px, 25cqw, 360px);
  border-right: 1px solid var(--line);
}

.idle {
  display: grid;
  flex: 1;
  place-items: center;
}

@container desk (max-width: 700px) {
  .lists {
    width: 100%;
    border: 0;
  }

  .desk .behind,
  .idle {
    display: none;
  }
}
</style>
