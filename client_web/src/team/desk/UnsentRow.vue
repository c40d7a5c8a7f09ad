<script setup lang="ts">
import { computed } from "vue";
import { statusOf } from "../../protocol/http";
import { words } from "../../text/words";
import { problemOf } from "../requests";
import { drop, retry, type Unsent } from "./outbox";
import SpeechRow from "./SpeechRow.vue";
import { deskWords as say } from "./words";

const { message } = defineProps<{ message: Unsent }>();

const reason = computed(() => {
  const known: Record<number, string | undefined> = {
    0: say.value.sentWhenBack,
    409: say.value.notYours,
    413: words.value.media.failure.tooLarge,
  };
  return known[statusOf(message.error)] ?? problemOf(message.error);
});
</script>

<template>
  <SpeechRow
    :kind="message.mode === 'note' ? 'note' : 'staff'"
    :content="message.content"
    :state="message.state"
  >
    <p v-if="message.state === 'failed'" class="failure" role="alert">
      <span
        ><strong>{{ words.notSent }}</strong> · {{ reason }}</span
      >
      <button class="link-button" @click="retry(message)">{{ words.retry }}</button>
      <button class="link-button" @click="drop(message)">{{ words.discard }}</button>
    </p>
    <p v-else-if="message.file && message.state === 'sending'" class="aside">
      {{ words.media.uploading }}
    </p>
  </SpeechRow>
</template>

<style scoped>
.failure {
  display: flex;
  flex-wrap: wrap;
  align-items: center;
  justify-content: flex-end;
  gap: 0 10px;
  margin: 2px;
  color: var(--danger);
  font-size: 12.5px;
  text-align: end;
}

.link-button {
  min-height: 24px;
}
</style>
