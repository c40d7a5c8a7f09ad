<script setup lang="ts">
import { useDocumentVisibility } from "@vueuse/core";
import { computed, nextTick, onBeforeUnmount, ref, useTemplateRef, watch } from "vue";
import { useFileDrop } from "../../composables/useFileDrop";
import { statusOf } from "../../protocol/http";
import { words } from "../../text/words";
import { api } from "../api";
import { shownName } from "../names";
import EmptyState from "../parts/EmptyState.vue";
import LoadState from "../parts/LoadState.vue";
import ChatBar from "./ChatBar.vue";
import { isMine, keyOf, pathOf } from "./chats";
import CustomerPane from "./CustomerPane.vue";
import { live } from "./live";
import { useMoves } from "./moves";
import ReplyBox from "./ReplyBox.vue";
import { useTranscript } from "./transcript";
import TranscriptView from "./TranscriptView.vue";
import type { ChatName } from "./types";
import { deskWords as say } from "./words";

/** `at` is a message to open it at. */
const { name, at } = defineProps<{ name: ChatName; at?: string }>();

live.shown = keyOf(name);
onBeforeUnmount(() => (live.shown = ""));

const transcript = useTranscript(name, at);
const moves = useMoves(name, transcript);
const visibility = useDocumentVisibility();
const showsDetails = ref(false);
const root = useTemplateRef<HTMLElement>("root");
const log = useTemplateRef<{ showLatest: () => Promise<void> }>("log");
const box = useTemplateRef<{ attach: (files: File[]) => void }>("box");
const drop = useFileDrop((files) => box.value?.attach(files));

/** Changes with each message that its holder has in view and has not yet marked as read. */
const toMark = computed(() => {
  const { chat, hasNewer } = transcript.data ?? {};
  return (
    chat &&
    isMine(chat) &&
    chat.unread &&
    visibility.value === "visible" &&
    !hasNewer &&
    chat.last?.id
  );
});
watch(toMark, (id) => {
  if (id) api.post(`${pathOf(name)}/read`).catch(() => null);
});

/** Where the details cover the transcript, the button that was pressed is about to be hidden. */
async function toggleDetails(): Promise<void> {
  showsDetails.value = !showsDetails.value;
  await nextTick();
  root.value?.querySelector<HTMLElement>(showsDetails.value ? ".hide" : ".reveal")?.focus();
}
</script>

<template>
  <div ref="root" class="view" :class="{ detailed: showsDetails }">
    <template v-if="transcript.data">
      <section
        class="talk"
        :aria-label="shownName(transcript.data.chat.customer.name)"
        v-on="drop.handlers"
      >
        <ChatBar :chat="transcript.data.chat" :moves="moves" @details="toggleDetails" />
        <TranscriptView
          ref="log"
          :name="name"
          :transcript="transcript"
          :shown="transcript.data"
          :at="at"
        />
        <ReplyBox ref="box" :chat="transcript.data.chat" :moves="moves" @sent="log?.showLatest()" />
      </section>
      <CustomerPane class="details" :detail="transcript.data" @close="toggleDetails" />
    </template>
    <div v-else class="talk absent">
      <EmptyState v-if="statusOf(transcript.error) === 404" icon="alert" :title="say.gone" />
      <LoadState v-else :loaded="transcript" />
      <RouterLink v-if="transcript.error" class="button quiet" to="/desk">
        {{ words.backToConversations }}
      </RouterLink>
    </div>
  </div>
</template>

<style scoped>
.view {
  display: flex;
  flex: 1;
  min-width: 0;
}

.talk {
  container: talk / inline-size;
  display: flex;
  flex: 1;
  flex-direction: column;
  min-width: 0;
}

.absent {
  align-items: center;
  justify-content: center;
}

.details {
  flex: none;
  width: clamp(250px, 22cqw, 340px);
  border-left: 1px solid var(--line);
}

@container desk (min-width: 1001px) {
  .view :deep(:is(.reveal, .hide)) {
    display: none;
  }
}

@container desk (max-width: 1000px) {
  .details {
    flex: 1;
    border: 0;
  }

  .view:not(.detailed) .details,
  .detailed .talk:not(.absent) {
    display: none;
  }
}
</style>
