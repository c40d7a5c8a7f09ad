<script setup lang="ts">
import { computed, onMounted, shallowRef, useTemplateRef, watch } from "vue";
import ScrollingLog from "../../components/messages/ScrollingLog.vue";
import WaitingDots from "../../components/messages/WaitingDots.vue";
import { isNotice } from "../../protocol/content";
import { compareIds } from "../../protocol/ids";
import { dayLabel, dayOf, timeLabel } from "../../text/time";
import { problemOf } from "../requests";
import { noticeOf } from "./labels";
import { live } from "./live";
import { unsentIn } from "./outbox";
import ReplyToFaq from "./ReplyToFaq.vue";
import StarRating from "./StarRating.vue";
import TeachDialog from "./TeachDialog.vue";
import type { Transcript } from "./transcript";
import TranscriptRow from "./TranscriptRow.vue";
import type { ChatName, DeskMessage } from "./types";
import UnsentRow from "./UnsentRow.vue";
import { deskWords as say } from "./words";

const RUN_MS = 300_000;

const { transcript, shown, at } = defineProps<{
  name: ChatName;
  transcript: Transcript;
  shown: NonNullable<Transcript["data"]>;
  at?: string;
}>();

const log = useTemplateRef<{ scrollToEnd: () => void; stopFollowing: () => void }>("log");
const column = useTemplateRef<HTMLElement>("column");
/** The message that the bot is being taught from. */
const lesson = shallowRef<DeskMessage | null>(null);

const rows = computed(() =>
  shown.messages.map((message, index) => {
    const before = shown.messages[index - 1];
    const startsDay = !before || dayOf(before.sentAt) !== dayOf(message.sentAt);
    const isSame = before?.kind === message.kind && before.author.id === message.author.id;
    const goesOn = isSame && !isNotice(before.content) && message.sentAt - before.sentAt < RUN_MS;
    return { message, startsDay, startsRun: startsDay || !goesOn, rated: ratedBy(message) };
  }),
);

function ratedBy({ id, notice }: DeskMessage) {
  if (notice !== "rated") return undefined;
  return shown.handOffs.find((each) => each.rating && compareIds(each.id, id) < 0);
}

async function showLatest(): Promise<void> {
  if (shown.hasNewer) await transcript.extend("latest");
  log.value?.scrollToEnd();
}

function showNewer(): void {
  // Or it would follow the end, past all that was just added.
  column.value?.parentElement?.scrollBy(0, -60);
  void transcript.extend("newer");
}

onMounted(() => {
  const sought = column.value?.querySelector(".sought");
  if (!sought) return;
  log.value?.stopFollowing();
  sought.scrollIntoView({ block: "center" });
});
// What was being taught may have been recalled or erased.
watch(rows, () => {
  const now = shown.messages.find(({ id }) => id === lesson.value?.id);
  if (now && isNotice(now.content)) lesson.value = null;
});
defineExpose({ showLatest });
</script>

<template>
  <ScrollingLog ref="log" :has-newer="shown.hasNewer" @latest="showLatest">
    <div ref="column" class="column">
      <button
        v-if="shown.hasOlder"
        class="button quiet small"
        :aria-busy="transcript.busy"
        @click="transcript.extend('older')"
      >
        {{ say.older }}
      </button>
      <div v-for="{ message, startsDay, startsRun, rated } in rows" :key="message.id">
        <p v-if="startsDay" class="day">{{ dayLabel(message.sentAt) }}</p>
        <p v-if="isNotice(message.content)" class="notice" dir="auto" data-anchor>
          {{ noticeOf(message) }}
          <StarRating v-if="rated?.rating" :stars="rated.rating" />
          · <time>{{ timeLabel(message.sentAt) }}</time>
          <q v-if="rated?.comment">{{ rated.comment }}</q>
        </p>
        <TranscriptRow
          v-else
          :class="{ sought: message.id === at }"
          :message="message"
          :bot="shown.chat.bot"
          :customer-name="shown.chat.customer.name"
          :starts-run="startsRun"
          @teach="lesson = message"
        />
      </div>
      <button
        v-if="shown.hasNewer"
        class="button quiet small newer"
        :aria-busy="transcript.busy"
        @click="showNewer"
      >
        {{ say.newer }}
      </button>
      <UnsentRow v-for="each in unsentIn(name)" :key="each.localId" :message="each" />
      <WaitingDots v-if="transcript.isTyping" class="typing" role="img" :aria-label="say.typing" />
      <p v-if="transcript.error && !live.isLost" class="notice" role="alert">
        {{ problemOf(transcript.error) }}
      </p>
    </div>
  </ScrollingLog>
  <TeachDialog
    v-if="lesson?.kind === 'customer'"
    :name="name"
    :message="lesson"
    @close="lesson = null"
  />
  <ReplyToFaq v-else-if="lesson" :name="name" :reply="lesson" @close="lesson = null" />
</template>

<style scoped>
.column {
  display: grid;
  grid-template-columns: minmax(0, 1fr);
  max-width: var(--column-width);
  margin: 0 auto;
  padding: 4px clamp(12px, 3cqw, 24px) 14px;
  font-size: 14.5px;
}

.button {
  justify-self: center;
  margin: 8px 0;
}

/* Clear of the button that floats there. */
.newer {
  margin-bottom: 36px;
}

.day,
.notice {
  margin: 10px 0 4px;
  color: var(--text-muted);
  font-size: 12.5px;
  text-align: center;
  overflow-wrap: anywhere;
}

.day {
  font-weight: 600;
}

time {
  white-space: nowrap;
}

q {
  display: block;
  color: var(--text);
}

.typing {
  justify-self: start;
  margin: 8px 14px 0;
}
</style>
