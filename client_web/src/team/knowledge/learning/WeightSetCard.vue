<script setup lang="ts">
import { momentLabel } from "../../../text/time";
import type { Trial, WeightSet } from "./types";
import { learningWords as say } from "./words";

defineProps<{ set: WeightSet; isLive: boolean }>();
const emit = defineEmits<{ rollBack: [] }>();

const verdict = (trial: Trial) =>
  trial.new === trial.live ? "same" : trial.new > trial.live ? "better" : "worse";
const scores = (trial: Trial) =>
  say.value.heldBackFigures(trial.new.toFixed(2), trial.live.toFixed(2), trial.without.toFixed(2));
</script>

<template>
  <section class="panel" :class="{ live: isLive }" :aria-label="say.set(set.version)">
    <div class="toolbar">
      <h2>{{ say.set(set.version) }}</h2>
      <span v-if="isLive" class="tag good">{{ say.live }}</span>
      <span v-else-if="set.refusal" class="tag bad">{{ say.refused }}</span>
      <span v-else class="tag muted">{{ say.earlier }}</span>
      <span class="aside">
        {{ say.kinds[set.kind] }} · {{ say.size[set.kind](set.size) }} ·
        {{ momentLabel(set.madeAt) }}
      </span>
      <button v-if="!isLive && !set.refusal" class="button plain small" @click="emit('rollBack')">
        {{ say.rollBack }}
      </button>
    </div>
    <p v-if="set.refusal">
      {{ say.refusals[set.refusal.includes("held-back") ? "heldBack" : "own"] }}
    </p>
    <p v-if="set.restores !== null">{{ say.restores(set.restores) }}</p>
    <dl v-else class="columns">
      <div>
        <dt>{{ say.heldBack }}</dt>
        <dd v-if="set.heldBack?.cases">
          {{ say.heldBackResult[verdict(set.heldBack)](set.heldBack.cases) }}
          <p class="aside">{{ scores(set.heldBack) }}</p>
        </dd>
        <dd v-else>{{ say.noCases }}</dd>
      </div>
      <div>
        <dt>{{ say.own }}</dt>
        <dd v-if="set.own?.cases">
          {{ say.ownResult(set.own.new, set.own.cases) }}
          <p class="aside">{{ say.ownFigures(set.own.live, set.own.without) }}</p>
        </dd>
        <dd v-else>{{ say.noCases }}</dd>
      </div>
    </dl>
  </section>
</template>

<style scoped>
.panel {
  gap: 10px;
  font-size: 14px;
}

.panel.live {
  border-color: var(--good);
}

button {
  margin-inline-start: auto;
}

dl,
dd {
  margin: 0;
}

dt {
  color: var(--text-muted);
  font-size: 12.5px;
  font-weight: 600;
}
</style>
