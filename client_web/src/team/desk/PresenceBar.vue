<script setup lang="ts">
import { computed, ref } from "vue";
import FailureNote from "../../components/base/FailureNote.vue";
import IconButton from "../../components/base/IconButton.vue";
import { api } from "../api";
import { useTask } from "../requests";
import AlertsDialog from "./AlertsDialog.vue";
import { isMe } from "./chats";
import { isAway, live } from "./live";
import type { Team } from "./types";
import { deskWords as say } from "./words";

const task = useTask();
const showsAlerts = ref(false);
const colleagues = computed(
  () => live.team?.staff.filter((each) => !isMe(each) && each.presence === "online") ?? [],
);
const summary = computed(() =>
  live.team?.isOpen ? say.value.colleaguesOnline(colleagues.value.length) : say.value.afterHours,
);

const toggle = () =>
  task.run(async () => (live.team = await api.put<Team>("desk/status", { away: !isAway.value })));
</script>

<template>
  <div class="presence">
    <button
      class="switch"
      :class="{ on: live.team && !isAway }"
      role="switch"
      :aria-checked="!isAway"
      :aria-label="say.presence.online"
      :title="say.presenceHelp"
      @click="toggle"
    >
      <span class="track" />{{ say.presence[isAway ? "away" : "online"] }}
    </button>
    <span class="summary truncate" :title="colleagues.map(({ name }) => name).join(', ')">
      {{ live.team ? summary : "" }}
    </span>
    <IconButton icon="bell" :label="say.alerts.title" @click="showsAlerts = true" />
    <FailureNote v-if="task.problem" class="problem">{{ task.problem }}</FailureNote>
    <AlertsDialog v-if="showsAlerts" @close="showsAlerts = false" />
  </div>
</template>

<style scoped>
.presence {
  display: flex;
  flex-wrap: wrap;
  align-items: center;
  gap: 6px;
  padding: 8px 6px 6px 12px;
}

.switch {
  display: flex;
  align-items: center;
  gap: 8px;
  min-height: 34px;
  border-radius: 8px;
  font-size: 14px;
  font-weight: 600;
}

.track {
  width: 32px;
  padding: 2px;
  border-radius: 10px;
  background: var(--text-muted);
}

.track::before {
  content: "";
  display: block;
  width: 14px;
  height: 14px;
  border-radius: 50%;
  background: var(--surface);
  transition: margin 0.12s;
}

.on .track {
  background: var(--good);
}

.on .track::before {
  margin-left: 14px;
}

.summary {
  flex: 1 1 0;
  color: var(--text-muted);
  font-size: 12.5px;
  text-align: end;
}

.problem {
  width: 100%;
}
</style>
