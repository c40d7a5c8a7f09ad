<script setup lang="ts">
import PeerAvatar from "../../components/base/PeerAvatar.vue";
import { briefLabel, momentLabel } from "../../text/time";
import { peerOf, shownName } from "../names";
import type { Person } from "./types";

/** A link to a conversation. The slots are its second and third lines. */
defineProps<{ to: string; customer: Person; at: number; isCurrent: boolean }>();
</script>

<template>
  <li>
    <RouterLink class="row" :to="to" :aria-current="isCurrent ? 'true' : undefined">
      <PeerAvatar :peer="peerOf(customer)" :size="34" />
      <span class="lines">
        <span class="line">
          <strong class="truncate" dir="auto">{{ shownName(customer.name) }}</strong>
          <time :title="momentLabel(at)">{{ briefLabel(at) }}</time>
        </span>
        <span class="line text"><slot /></span>
        <span class="line marks"><slot name="marks" /></span>
      </span>
    </RouterLink>
  </li>
</template>

<style scoped>
.row {
  align-items: flex-start;
  padding: 9px 8px;
  color: inherit;
  text-decoration: none;
}

.row[aria-current] {
  background: var(--selected);
}

.lines {
  flex: 1;
  min-width: 0;
  line-height: 1.4;
}

.line {
  display: flex;
  align-items: center;
  justify-content: space-between;
  gap: 6px;
}

strong {
  font-size: 14px;
  font-weight: 600;
}

time {
  flex: none;
  color: var(--text-muted);
  font-size: 12px;
}

.text {
  color: var(--text-muted);
  font-size: 13.5px;
  overflow-wrap: anywhere;
}

.marks {
  flex-wrap: wrap;
  justify-content: flex-start;
  gap: 4px;
  margin-top: 4px;
}

.marks:not(:has(*)) {
  display: none;
}
</style>
