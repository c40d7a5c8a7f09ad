<script setup lang="ts">
import { computed } from "vue";
import AppIcon from "../../components/base/AppIcon.vue";
import IconButton from "../../components/base/IconButton.vue";
import { TEXT } from "../../protocol/content";
import { momentLabel, timeLabel } from "../../text/time";
import { botName } from "../chosenBot";
import { shownName } from "../names";
import BotFindings from "./BotFindings.vue";
import { withoutSourceLine } from "./labels";
import SpeechRow from "./SpeechRow.vue";
import type { DeskMessage } from "./types";
import { deskWords as say } from "./words";

const { message, bot, customerName } = defineProps<{
  message: DeskMessage;
  bot: string;
  customerName: string;
  startsRun: boolean;
}>();
defineEmits<{ teach: [] }>();

// A guest goes by the name that the website gave, which their account does not have.
const author = computed(() => {
  if (message.kind === "bot") return botName(bot);
  return message.kind === "customer" ? shownName(customerName) : message.author.name;
});
const content = computed(() => {
  const { content, answer } = message;
  return answer ? withoutSourceLine(content, answer.citations) : content;
});
</script>

<template>
  <SpeechRow :kind="message.kind" :content="content">
    <template v-if="startsRun || message.kind === 'note'" #head>
      <AppIcon v-if="message.kind === 'bot'" name="bot" :size="14" />
      <span class="truncate" dir="auto">{{ author }}</span>
      <time :title="momentLabel(message.sentAt)">{{ timeLabel(message.sentAt) }}</time>
    </template>
    <template v-if="content.type === TEXT" #beside>
      <IconButton
        v-if="message.kind === 'staff'"
        class="teach"
        :label="say.faq.title"
        @click="$emit('teach')"
      >
        <AppIcon name="book" :size="17" />
      </IconButton>
      <IconButton
        v-else-if="message.kind === 'customer'"
        class="teach"
        :label="say.teach.title"
        @click="$emit('teach')"
      >
        <AppIcon name="link" :size="17" />
      </IconButton>
    </template>
    <BotFindings v-if="message.answer" :answer="message.answer" />
  </SpeechRow>
</template>

<style scoped>
time {
  flex: none;
}

.speech .teach {
  width: 30px;
  height: 30px;
}

/* The one on a reply stays in view, or nobody would find it. */
@media (hover: hover) {
  .customer:not(:hover) .teach:not(:focus-visible) {
    opacity: 0;
  }
}
</style>
