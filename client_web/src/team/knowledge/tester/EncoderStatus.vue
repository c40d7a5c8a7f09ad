<script setup lang="ts">
import { useIntervalFn } from "@vueuse/core";
import { computed } from "vue";
import { api } from "../../api";
import { useLoad } from "../../requests";
import { testerWords as say } from "./words";

interface Status {
  encoder: string;
  vectors: { state: keyof typeof TONES; reason?: string; pending?: number };
  chunks_to_index: number;
}

const POLL_MS = 3000;
const TONES = { serving: "good", off: "", fetching: "busy", loading: "busy", unavailable: "bad" };

const { bot } = defineProps<{ bot: string }>();
const status = useLoad(() => api.get<Status>("knowledge/status", { bot }), [() => bot]);
const pending = computed(() =>
  Math.max(status.data?.chunks_to_index ?? 0, status.data?.vectors.pending ?? 0),
);
useIntervalFn(() => {
  const state = status.data?.vectors.state;
  const isSettled = (state === "serving" || state === "off") && !pending.value;
  if (!isSettled && !status.busy) void status.reload();
}, POLL_MS);

const facts = ({ encoder, vectors }: Status) => [
  say.value.encoder[vectors.state],
  vectors.state === "off" ? "" : (vectors.reason ?? encoder),
  pending.value ? say.value.pending(pending.value) : "",
];
</script>

<template>
  <p v-if="status.data" class="aside" :class="TONES[status.data.vectors.state]">
    {{ facts(status.data).filter(Boolean).join(" · ") }}
  </p>
</template>

<style scoped>
p::before {
  display: inline-block;
  width: 8px;
  height: 8px;
  margin-inline-end: 6px;
  border-radius: 50%;
  background: var(--dot, var(--line-strong));
  content: "";
}

.good {
  --dot: var(--good);
}

.busy {
  --dot: var(--warning);
}

.bad {
  --dot: var(--danger);
}
</style>
