<script setup lang="ts">
import { computed } from "vue";
import AppIcon from "../../components/base/AppIcon.vue";
import type { Headline } from "./charts";
import { overviewWords as say } from "./overviewWords";
import type { Overview } from "./types";

const { headline, overview } = defineProps<{ headline: Headline; overview: Overview }>();

const now = computed(() => headline.read(overview.total));
const before = computed(() =>
  overview.previous.questions ? headline.read(overview.previous) : null,
);
const change = computed(() => {
  const isSame = headline.format(now.value) === headline.format(before.value);
  return now.value === null || before.value === null || isSame
    ? 0
    : Math.sign(now.value - before.value);
});
const verdict = computed(() => change.value * (headline.better ?? 0));
</script>

<template>
  <div class="panel">
    <dt class="aside">{{ headline.title }}</dt>
    <dd class="value">{{ headline.format(now) }}</dd>
    <dd class="aside">{{ headline.detail }}</dd>
    <dd
      v-if="before !== null"
      class="aside before"
      :class="{ good: verdict > 0, bad: verdict < 0 }"
    >
      <AppIcon v-if="change" :name="change > 0 ? 'up' : 'down'" :size="14" />
      {{ say.before(headline.format(before), change !== 0) }}
    </dd>
  </div>
</template>

<style scoped>
.panel {
  gap: 1px;
  padding: 14px clamp(12px, 2vw, 18px);
}

dt {
  font-weight: 600;
}

dd {
  margin: 0;
}

.value {
  font-size: clamp(22px, 3vw, 28px);
  font-variant-numeric: tabular-nums;
  font-weight: 700;
  line-height: 1.35;
}

.before svg {
  vertical-align: -2px;
}

.good svg {
  color: var(--good);
}

.bad svg {
  color: var(--danger);
}
</style>
