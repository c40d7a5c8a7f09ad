<script setup lang="ts">
import { computed, ref } from "vue";
import type { Thumb } from "../../protocol/types";
import type { Votes } from "../../stores/votes";
import { words } from "../../text/words";
import AppIcon from "../base/AppIcon.vue";
import IconButton from "../base/IconButton.vue";

const THUMBS = ["up", "down"] as const;

const { votes, uid } = defineProps<{ votes: Votes; uid: string }>();

const chosen = computed(() => votes.on(uid));
/** Of the last press on this device. */
const outcome = ref<"saved" | "failed">();

async function press(thumb: Thumb): Promise<void> {
  outcome.value = undefined;
  const done = await votes.cast(uid, chosen.value === thumb ? null : thumb);
  outcome.value = done ? "saved" : "failed";
}
</script>

<template>
  <div class="thumbs" role="group" :aria-label="words.answers.rate">
    <IconButton
      v-for="thumb in THUMBS"
      :key="thumb"
      class="thumb"
      :class="thumb"
      :label="words.answers.thumbs[thumb]"
      :aria-pressed="chosen === thumb"
      @click="press(thumb)"
    >
      <AppIcon name="thumb" :size="16" />
    </IconButton>
    <span v-if="outcome === 'failed'" class="note failure" role="alert">
      {{ words.answers.voteFailed }}
    </span>
    <span v-else-if="outcome && chosen" class="note">{{ words.answers.thanks }}</span>
  </div>
</template>

<style scoped>
.thumbs {
  display: flex;
  align-items: center;
  margin-top: 3px;
}

.thumbs .thumb {
  width: 28px;
  height: 28px;
  border-radius: 7px;
  outline-offset: -2px;
}

.down svg {
  transform: rotate(180deg);
}

.thumbs .thumb[aria-pressed="true"] {
  background: var(--selected);
  color: var(--accent-text);
}

.thumb[aria-pressed="true"] svg {
  fill: currentcolor;
  fill-opacity: 0.35;
}

.note {
  margin-inline-start: 6px;
  color: var(--text-muted);
  font-size: 11.5px;
}

.failure {
  color: var(--danger);
}

@media (pointer: coarse) {
  .thumbs .thumb {
    width: 40px;
    height: 36px;
  }
}
</style>
