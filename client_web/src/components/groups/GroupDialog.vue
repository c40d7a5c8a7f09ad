<script setup lang="ts">
import { computed, ref } from "vue";
import { ROLE } from "../../protocol/types";
import type { Chat } from "../../stores/chat";
import { words } from "../../text/words";
import AppDialog from "../base/AppDialog.vue";
import ConfirmDialog from "../base/ConfirmDialog.vue";
import EditableField from "../base/EditableField.vue";
import ChoosePeopleDialog from "./ChoosePeopleDialog.vue";
import MemberList from "./MemberList.vue";

const { chat, groupId } = defineProps<{ chat: Chat; groupId: string }>();
defineEmits<{ close: []; profile: [userId: string] }>();

const adding = ref(false);
const ending = ref(false);
const memberIds = computed(() => chat.groups.members(groupId)?.map((m) => m.memberId) ?? []);
const exit = computed(() => (chat.groups.ownRole(groupId) === ROLE.owner ? "dissolve" : "leave"));
</script>

<template>
  <AppDialog :title="words.groups.info" @close="$emit('close')">
    <EditableField
      :label="words.groups.name"
      :value="chat.peers.group(groupId).name"
      :save="(name) => chat.groups.rename(groupId, name)"
    />
    <div class="buttons">
      <h3>{{ words.groups.members(memberIds.length) }}</h3>
      <button class="button quiet small" @click="adding = true">
        {{ words.groups.addMembers }}
      </button>
    </div>
    <MemberList :chat="chat" :group-id="groupId" @profile="$emit('profile', $event)" />
    <button class="button plain exit" @click="ending = true">{{ words.groups[exit] }}</button>

    <ChoosePeopleDialog
      v-if="adding"
      :chat="chat"
      :title="words.groups.addMembers"
      :verb="words.groups.add"
      :except="memberIds"
      :act="(userIds) => chat.groups.add(groupId, userIds)"
      @close="adding = false"
    />
    <ConfirmDialog
      v-if="ending"
      :verb="words.groups[exit]"
      :question="words.groups[`${exit}Question`]"
      :act="() => chat.groups.end(groupId, exit)"
      @close="ending = false"
    />
  </AppDialog>
</template>

<style scoped>
h3 {
  flex: 1;
  margin: 0;
  font-size: 13px;
}

.exit {
  color: var(--danger);
}
</style>
