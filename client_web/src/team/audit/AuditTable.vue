<script setup lang="ts">
import { momentLabel } from "../../text/time";
import DataTable from "../parts/DataTable.vue";
import { botName } from "../chosenBot";
import { screenTitle } from "../router";
import { actionName } from "./actions";
import { auditWords } from "./words";

export interface AuditEntry {
  id: number;
  at: number;
  actorKind: "user" | "key" | "command";
  actor: string;
  actorName: string;
  address: string;
  action: string;
  bot: string;
  target: string;
  detail: string;
}

defineProps<{ entries: AuditEntry[] }>();

const joined = (...parts: string[]) => parts.filter(Boolean).join(" · ");

function nameOf({ actorKind, actorName }: AuditEntry): string {
  return actorName || (actorKind === "key" ? auditWords.value.ownKey : "");
}

function originOf({ actorKind, actor, actorName, address }: AuditEntry): string {
  if (actorKind !== "user") return joined(auditWords.value.kinds[actorKind], address);
  return joined(actor === actorName ? "" : actor, address);
}
</script>

<template>
  <DataTable :label="screenTitle">
    <thead>
      <tr>
        <th>{{ auditWords.when }}</th>
        <th>{{ auditWords.who }}</th>
        <th>{{ auditWords.action }}</th>
        <th>{{ auditWords.on }}</th>
      </tr>
    </thead>
    <tbody>
      <tr v-for="entry in entries" :key="entry.id">
        <td class="when">{{ momentLabel(entry.at) }}</td>
        <td class="text who">
          <p>{{ nameOf(entry) }}</p>
          <p class="aside">{{ originOf(entry) }}</p>
        </td>
        <td class="action">{{ actionName(entry.action) }}</td>
        <td class="text">
          <p>{{ joined(entry.bot && botName(entry.bot), entry.target) }}</p>
          <p class="aside">{{ entry.detail }}</p>
        </td>
      </tr>
    </tbody>
  </DataTable>
</template>

<style scoped>
.when {
  color: var(--text-muted);
  white-space: nowrap;
}

.action {
  min-width: 150px;
  font-weight: 600;
}

/* Each entry becomes a card, as four columns would have to scroll. */
@media (width < 700px) {
  thead {
    display: none;
  }

  tbody tr {
    display: grid;
    gap: 2px;
    padding: 10px 14px;
  }

  tbody tr:first-child {
    border-top: 0;
  }

  tbody td {
    padding: 0;
  }

  .action {
    order: -1;
  }

  .who {
    display: flex;
    flex-wrap: wrap;
    align-items: baseline;
    order: 1;
    column-gap: 8px;
  }

  .when {
    order: 2;
    font-size: 13px;
  }
}
</style>
