<script setup lang="ts">
import { computed, ref } from "vue";
import AppIcon from "../../components/base/AppIcon.vue";
import IconButton from "../../components/base/IconButton.vue";
import { words } from "../../text/words";
import { shownName } from "../names";
import FormDialog from "../parts/FormDialog.vue";
import { session } from "../session";
import { isMine, isWaiting, shownState } from "./chats";
import { explainMove, type Moves } from "./moves";
import TransferDialog from "./TransferDialog.vue";
import type { DeskChat } from "./types";
import { deskWords as say } from "./words";

const { chat } = defineProps<{ chat: DeskChat; moves: Moves }>();
defineEmits<{ details: [] }>();

const asking = ref<"transfer" | "release" | "close" | null>(null);
const mayRelease = computed(
  () => isMine(chat) || (chat.state === "with_person" && session.isAdmin.value),
);
const mayMove = computed(() => mayRelease.value || isWaiting(chat));
const standing = computed(() => {
  const state = shownState(chat);
  if (state !== "with_person") return say.value.states[state];
  return isMine(chat) ? say.value.withYou : say.value.withPerson(chat.staff?.name ?? "");
});
</script>

<template>
  <header>
    <RouterLink class="back" to="/desk" :aria-label="words.backToConversations">
      <AppIcon name="back" />
    </RouterLink>
    <div class="who">
      <h2 class="truncate" dir="auto">{{ shownName(chat.customer.name) }}</h2>
      <p class="standing truncate" :class="chat.state" role="status">{{ standing }}</p>
    </div>
    <div v-if="mayMove" class="moves">
      <IconButton icon="transfer" :label="say.transfer" @click="asking = 'transfer'" />
      <IconButton v-if="mayRelease" icon="undo" :label="say.release" @click="asking = 'release'" />
      <button class="button plain small" :aria-label="say.close" @click="asking = 'close'">
        <AppIcon name="check" :size="16" />{{ say.closeShort }}
      </button>
    </div>
    <IconButton class="reveal" icon="person" :label="say.details.title" @click="$emit('details')" />
    <TransferDialog
      v-if="asking === 'transfer'"
      :chat="chat"
      :moves="moves"
      @release="asking = 'release'"
      @close="asking = null"
    />
    <FormDialog
      v-else-if="asking"
      :title="say[asking]"
      :verb="say[asking]"
      :act="moves.make.bind(moves, asking)"
      :explain="explainMove"
      @close="asking = null"
    >
      <p>{{ asking === "release" ? say.releaseHelp : say.closeHelp }}</p>
    </FormDialog>
  </header>
</template>

<style scoped>
header {
  display: flex;
  flex: none;
  align-items: center;
  gap: 2px;
  height: 56px;
  padding: 0 10px 0 18px;
  border-bottom: 1px solid var(--line);
}

.back {
  display: none;
  place-items: center;
  width: 36px;
  height: 40px;
  border-radius: 10px;
  color: var(--text-muted);
}

.who {
  flex: 1;
  min-width: 0;
  line-height: 1.35;
}

h2 {
  font-size: 15px;
}

.standing {
  color: var(--text-muted);
  font-size: 12.5px;
}

.standing::before {
  content: "";
  display: inline-block;
  width: 7px;
  height: 7px;
  margin: 0 5px 1px 0;
  border-radius: 50%;
  background: var(--line-strong);
}

.with_person::before {
  background: var(--good);
}

:is(.queued, .follow_up)::before {
  background: #dd8d00;
}

.moves {
  display: flex;
  align-items: center;
  gap: 2px;
}

@container desk (max-width: 700px) {
  header {
    padding: 0 4px;
  }

  .back {
    display: grid;
  }

  .moves {
    gap: 0;
  }

  .moves .button {
    padding: 0 8px;
  }
}
</style>
