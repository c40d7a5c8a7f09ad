<script setup lang="ts">
import AppIcon from "../../components/base/AppIcon.vue";
import MessageBubble from "../../components/messages/MessageBubble.vue";
import type { Content } from "../../protocol/content";
import { media } from "./chats";
import type { DeskMessage } from "./types";
import { deskWords as say } from "./words";

/** The customer is on the left. Replies are drawn as Markdown, which is how the customer sees them. */
const { state = "stored" } = defineProps<{
  kind: DeskMessage["kind"];
  content: Content;
  state?: "sending" | "failed" | "stored";
}>();
</script>

<template>
  <article class="speech" :class="kind">
    <p v-if="$slots.head || kind === 'note'" class="head">
      <strong v-if="kind === 'note'" class="private">
        <AppIcon name="lock" :size="13" />{{ say.privateNote }}
      </strong>
      <slot name="head" />
    </p>
    <div class="line">
      <MessageBubble
        :chat="{ media }"
        :entry="{ content, state }"
        :own="false"
        :is-markdown="kind === 'bot' || kind === 'staff'"
      />
      <slot name="beside" />
    </div>
    <slot />
  </article>
</template>

<style scoped>
.speech {
  display: flex;
  flex-direction: column;
  align-items: flex-end;
  margin-top: 3px;
}

.customer {
  align-items: flex-start;
}

.head {
  display: flex;
  align-items: center;
  gap: 6px;
  max-width: 100%;
  margin: 8px 2px 2px;
  color: var(--text-muted);
  font-size: 12px;
}

.private {
  display: flex;
  flex: none;
  align-items: center;
  gap: 3px;
  color: var(--warning);
}

.line {
  display: flex;
  flex-direction: row-reverse;
  align-items: center;
  gap: 2px;
  max-width: 92%;
}

.customer .line {
  flex-direction: row;
}

.speech:not(.customer) .bubble {
  border-radius: 18px 6px 18px 18px;
}

.staff .line {
  --bubble: var(--selected);
}

.bot .bubble {
  border: 1px solid var(--line);
  background: none;
}

.note .bubble {
  border: 1px dashed var(--warning);
  background: var(--warning-surface);
}

.sought .bubble {
  outline: 2px solid var(--accent-text);
  outline-offset: 2px;
}
</style>
