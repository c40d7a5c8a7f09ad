<script setup lang="ts">
import { computed, ref, useId } from "vue";
import { momentLabel } from "../../text/time";
import { figure } from "../figures";
import { missWords as say } from "./missWords";
import type { MissGroup, MissReason } from "./types";

const SHOWN = 3;

const { group } = defineProps<{ group: MissGroup }>();
const emit = defineEmits<{ act: [what: "answer" | "link" | "dismiss"] }>();
const id = useId();
const isOpen = ref(false);
const first = computed(() => group.examples[0]);
const others = computed(() => group.examples.slice(1, isOpen.value ? undefined : SHOWN + 1));
const hidden = computed(() => group.wordings.length - 1 - others.value.length);
const reasons = computed(() => Object.entries(group.reasons) as [MissReason, number][]);
</script>

<template>
  <li class="miss">
    <p class="times">
      <strong>{{ figure(group.count) }}</strong>
      <span class="aside">{{ say.times(group.count) }}</span>
    </p>
    <div class="about">
      <h2 :id="id" dir="auto">
        <RouterLink class="asked clamped" :to="`/turns/${first.turn}`" :title="say.trace">{{
          first.text
        }}</RouterLink>
      </h2>
      <ul v-if="others.length" class="rows aside">
        <li v-for="each in others" :key="each.id" dir="auto">
          <RouterLink class="asked clamped" :to="`/turns/${each.turn}`" :title="say.trace">{{
            each.text
          }}</RouterLink>
          <span v-if="each.count > 1" class="repeats">×{{ figure(each.count) }}</span>
        </li>
        <li v-if="isOpen && hidden">{{ say.unlisted(figure(hidden)) }}</li>
        <li v-if="isOpen || hidden">
          <button class="link-button" :aria-expanded="isOpen" @click="isOpen = !isOpen">
            {{ isOpen ? say.fewer : say.more(figure(hidden)) }}
          </button>
        </li>
      </ul>
      <p class="toolbar">
        <span
          v-for="[reason, times] in reasons"
          :key="reason"
          class="tag"
          :class="reason === 'thumb' ? 'bad' : 'muted'"
        >
          {{ say.reasons[reason] }}{{ reasons.length > 1 ? ` ${figure(times)}` : "" }}
        </span>
        <span class="aside">{{ say.lastAsked(momentLabel(group.lastAskedAt)) }}</span>
      </p>
    </div>
    <div class="toolbar actions">
      <button
        v-for="what in ['answer', 'link', 'dismiss'] as const"
        :key="what"
        class="button small"
        :class="{ plain: what === 'link', quiet: what === 'dismiss' }"
        :aria-describedby="id"
        @click="emit('act', what)"
      >
        {{ say[what] }}
      </button>
    </div>
  </li>
</template>

<style scoped>
.miss {
  display: grid;
  grid-template-columns: 56px minmax(0, 1fr) auto;
  align-items: start;
  gap: 10px 14px;
  padding: 14px 16px 14px 10px;
  border: 1px solid var(--line);
  border-radius: 14px;
  background: var(--surface-raised);
  overflow-wrap: anywhere;
}

.times {
  display: grid;
  line-height: 1.25;
  text-align: center;
}

.times strong {
  font-size: 18px;
  font-variant-numeric: tabular-nums;
  white-space: nowrap;
}

.about {
  display: grid;
  grid-template-columns: minmax(0, 1fr);
  gap: 6px;
}

h2 {
  font-size: 15px;
}

.about li {
  display: flex;
  align-items: center;
  gap: 6px;
  min-height: 24px;
}

.asked {
  color: inherit;
  text-decoration: none;
}

.asked:hover {
  text-decoration: underline;
}

.repeats {
  white-space: nowrap;
}

@media (max-width: 1000px) {
  .miss {
    grid-template-columns: 56px minmax(0, 1fr);
    column-gap: 6px;
  }

  .actions {
    grid-column: 1 / -1;
    justify-content: flex-end;
  }
}
</style>
