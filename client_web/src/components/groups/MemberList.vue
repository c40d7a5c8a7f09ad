<script setup lang="ts">
import { computed, ref, shallowRef } from "vue";
import { ROLE } from "../../protocol/types";
import type { Chat } from "../../stores/chat";
import { matches, type Peer } from "../../stores/peers";
import { words } from "../../text/words";
import ConfirmDialog from "../base/ConfirmDialog.vue";
import IconButton from "../base/IconButton.vue";
import PeopleList from "../people/PeopleList.vue";

const FILTER_ABOVE = 8;

const { chat, groupId } = defineProps<{ chat: Chat; groupId: string }>();
defineEmits<{ profile: [userId: string] }>();

const query = ref("");
const removing = shallowRef<Peer | null>(null);
const roles = computed(
  () => new Map(chat.groups.members(groupId)?.map(({ memberId, type }) => [memberId, type])),
);
const roleOf = (id: string) => roles.value.get(id) ?? ROLE.member;
const rank = (id: string) => [ROLE.owner, ROLE.manager, roleOf(id)].indexOf(roleOf(id));
const members = computed(() =>
  chat.peers
    .sorted(roles.value.keys())
    .filter((peer) => matches(peer, query.value))
    .sort((a, b) => rank(a.id) - rank(b.id)),
);

function mayRemove(id: string): boolean {
  return roleOf(chat.userId) === ROLE.owner && id !== chat.userId;
}
</script>

<template>
  <input
    v-if="roles.size > FILTER_ABOVE || query"
    v-model.trim="query"
    class="field"
    :aria-label="words.groups.filter"
    :placeholder="words.groups.filter"
  />
  <PeopleList
    v-slot="{ peer }"
    class="members"
    :people="members"
    @profile="$emit('profile', $event)"
  >
    <span v-if="roleOf(peer.id) === ROLE.owner" class="tag">{{ words.groups.owner }}</span>
    <span v-if="roleOf(peer.id) === ROLE.manager" class="tag">{{ words.groups.manager }}</span>
    <IconButton
      v-if="mayRemove(peer.id)"
      icon="remove"
      :label="words.groups.removeNamed(peer.name)"
      @click="removing = peer"
    />
  </PeopleList>

  <ConfirmDialog
    v-if="removing"
    :verb="words.groups.remove"
    :question="words.groups.removeQuestion(removing.name)"
    :act="chat.groups.remove.bind(chat.groups, groupId, removing.id)"
    @close="removing = null"
  />
</template>

<style scoped>
.members {
  max-height: min(320px, 40vh);
  margin: -8px 0 -4px -10px;
  overflow-y: auto;
}
</style>
