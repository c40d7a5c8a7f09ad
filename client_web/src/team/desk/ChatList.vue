<script setup lang="ts">
import FailureNote from "../../components/base/FailureNote.vue";
import UnreadBadge from "../../components/base/UnreadBadge.vue";
import { isNotice } from "../../protocol/content";
import { stripMarkdown } from "../../text/markdown";
import { now } from "../../text/time";
import { words } from "../../text/words";
import { botName, DEFAULT_BOT } from "../chosenBot";
import EmptyState from "../parts/EmptyState.vue";
import LoadState from "../parts/LoadState.vue";
import { problemOf } from "../requests";
import { useChatList } from "./chatList";
import { isMe, isMine, isWaiting, keyOf, linkOf, nameOf } from "./chats";
import ChatSubject from "./ChatSubject.vue";
import { previewOf, waitLabel } from "./labels";
import ListRow from "./ListRow.vue";
import { live } from "./live";
import { hasDraft, unsentIn } from "./outbox";
import StarRating from "./StarRating.vue";
import type { DeskChat, ListName } from "./types";
import { deskWords as say } from "./words";

const LONG_WAIT_MS = 300_000;

const { list } = defineProps<{ list: ListName }>();
defineEmits<{ queue: [] }>();
const loaded = useChatList(list);

function lastLine({ last }: DeskChat): string {
  if (!last || last.kind === "customer" || isNotice(last.content)) return previewOf(last);
  const { preview, bot, you } = words.value;
  const person = isMe(last.author) ? you : last.author.name;
  return preview(last.kind === "bot" ? bot : person, stripMarkdown(previewOf(last)));
}

function waitOf(chat: DeskChat) {
  const since = chat.awaitingSince ?? (isWaiting(chat) ? chat.handOff?.queuedAt : null);
  if (!since || !(isWaiting(chat) || chat.state === "with_person")) return [];
  const waited = now.value - since;
  const label = say.value[isWaiting(chat) ? "waiting" : "awaitingReply"](waitLabel(waited));
  return [{ label, tone: waited > LONG_WAIT_MS && chat.state !== "follow_up" ? "bad" : "warning" }];
}

const hasFailed = (chat: DeskChat) => unsentIn(nameOf(chat)).some((m) => m.state === "failed");
</script>

<template>
  <div>
    <LoadState v-slot="{ data }" :loaded="loaded">
      <ul v-if="data.length" class="rows" :aria-label="say.lists[list]">
        <ListRow
          v-for="chat in data"
          :key="keyOf(nameOf(chat))"
          :to="linkOf(nameOf(chat))"
          :customer="chat.customer"
          :at="chat.activeAt"
          :is-current="keyOf(nameOf(chat)) === live.shown"
        >
          <ChatSubject
            v-if="isWaiting(chat)"
            class="truncate"
            dir="auto"
            :chat="chat"
            :otherwise="lastLine(chat)"
          />
          <span v-else class="truncate" dir="auto">{{ lastLine(chat) }}</span>
          <UnreadBadge v-if="isMine(chat)" :count="chat.unread" />
          <template #marks>
            <span v-for="{ label, tone } in waitOf(chat)" :key="label" class="tag" :class="tone">
              {{ label }}
            </span>
            <span v-if="hasFailed(chat)" class="tag bad">{{ words.notSent }}</span>
            <span v-else-if="hasDraft(nameOf(chat))" class="tag muted">{{ say.draftMark }}</span>
            <span v-if="list === 'others'" class="tag truncate">{{ chat.staff?.name }}</span>
            <span v-if="chat.state === 'follow_up' && chat.handOff?.contact" class="tag good">
              {{ say.hasContact }}
            </span>
            <StarRating
              v-if="list === 'closed' && chat.handOff?.rating"
              :stars="chat.handOff.rating"
            />
            <span v-if="chat.bot !== DEFAULT_BOT" class="tag muted truncate">{{
              botName(chat.bot)
            }}</span>
          </template>
        </ListRow>
      </ul>
      <EmptyState v-else icon="inbox" :title="say.empty[list][0]">
        {{ say.empty[list][1] }}
        <template v-if="list === 'mine' && live.counts.queue" #action>
          <button class="button plain small" @click="$emit('queue')">{{ say.toQueue }}</button>
        </template>
      </EmptyState>
      <FailureNote v-if="loaded.error && !live.isLost">
        {{ problemOf(loaded.error) }}
        <button class="link-button" @click="loaded.reload()">{{ words.tryAgain }}</button>
      </FailureNote>
      <button
        v-if="loaded.hasMore"
        class="button quiet small"
        :aria-busy="loaded.busy"
        @click="loaded.more()"
      >
        {{ say.more }}
      </button>
    </LoadState>
  </div>
</template>

<style scoped>
.button.quiet {
  width: 100%;
  margin-top: 4px;
}

.tag {
  max-width: 100%;
}
</style>
