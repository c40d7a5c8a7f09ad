<script setup lang="ts">
import { computed, ref } from "vue";
import AppDialog from "../../components/base/AppDialog.vue";
import PeerAvatar from "../../components/base/PeerAvatar.vue";
import { peerOf } from "../names";
import EmptyState from "../parts/EmptyState.vue";
import FormDialog from "../parts/FormDialog.vue";
import { live } from "./live";
import type { Moves } from "./moves";
import type { DeskChat } from "./types";
import { deskWords as say } from "./words";

const { chat } = defineProps<{ chat: DeskChat; moves: Moves }>();
defineEmits<{ close: []; release: [] }>();

const to = ref("");
const present = computed(() =>
  (live.team?.staff ?? [])
    .filter(({ id, presence }) => presence !== "offline" && id !== chat.staff?.id)
    .sort((a, b) => b.presence.localeCompare(a.presence) || a.chats - b.chats),
);
const isAlone = !present.value.length;
</script>

<template>
  <AppDialog v-if="isAlone" :title="say.transfer" @close="$emit('close')">
    <EmptyState icon="group" :title="say.nobodyElse">
      <template v-if="chat.state === 'with_person'" #default>{{ say.nobodyElseHelp }}</template>
      <template v-if="chat.state === 'with_person'" #action>
        <button class="button plain small" @click="$emit('release')">{{ say.release }}</button>
      </template>
    </EmptyState>
  </AppDialog>
  <FormDialog
    v-else
    :title="say.transfer"
    :verb="say.transfer"
    :act="() => moves.make('transfer', { to })"
    :explain="({ status }) => (status < 500 ? say.notTransferred : undefined)"
    @close="$emit('close')"
  >
    <div class="rows" role="radiogroup" :aria-label="say.colleague">
      <label v-for="each in present" :key="each.id" class="row check">
        <input v-model="to" type="radio" name="to" required :value="each.id" />
        <PeerAvatar :peer="peerOf(each)" :size="28" />
        <span class="name truncate">{{ each.name }}</span>
        <span class="aside">{{ say.load(each.chats) }}</span>
        <span class="tag" :class="each.presence === 'online' ? 'good' : 'muted'">
          {{ say.presence[each.presence] }}
        </span>
      </label>
    </div>
  </FormDialog>
</template>

<style scoped>
.name {
  flex: 1;
}

.aside {
  flex: none;
}
</style>
