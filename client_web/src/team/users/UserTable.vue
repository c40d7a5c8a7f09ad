<script setup lang="ts">
import { computed, shallowRef } from "vue";
import IconButton from "../../components/base/IconButton.vue";
import PeerAvatar from "../../components/base/PeerAvatar.vue";
import { words } from "../../text/words";
import { api } from "../api";
import { peerOf, shownName } from "../names";
import ActionsHeading from "../parts/ActionsHeading.vue";
import DataTable from "../parts/DataTable.vue";
import FormDialog from "../parts/FormDialog.vue";
import { screenTitle } from "../router";
import { session } from "../session";
import { toast } from "../toast";
import UserDialog from "./UserDialog.vue";
import { explainRefusal, isInvited, pathOf, type User } from "./users";
import { userWords as say } from "./words";

type Action = "disable" | "enable" | "reset";

defineProps<{ users: User[] }>();
const emit = defineEmits<{ changed: [User] }>();

const editing = shallowRef<User | null>(null);
const asked = shallowRef<{ user: User; action: Action } | null>(null);
const myId = computed(() => session.me.value?.userId);

const switchOf = (user: User): Action => (user.disabled ? "enable" : "disable");

function report(user: User): void {
  if (!user.link) toast(words.value.saved);
  emit("changed", user);
}

async function act(): Promise<void> {
  if (asked.value) report(await api.post(`${pathOf(asked.value.user)}/${asked.value.action}`));
}
</script>

<template>
  <div>
    <DataTable :label="screenTitle">
      <thead>
        <tr>
          <th>{{ say.user }}</th>
          <th class="roomy">{{ say.contact }}</th>
          <th class="roomy">{{ say.role }}</th>
          <ActionsHeading />
        </tr>
      </thead>
      <tbody>
        <tr v-for="user in users" :key="user.userId">
          <td>
            <div class="who">
              <PeerAvatar
                class="roomy"
                :peer="peerOf({ id: user.userId, name: user.displayName })"
                :size="32"
              />
              <div>
                <p class="name">
                  <strong>{{ shownName(user.displayName) }}</strong>
                  <span v-if="user.userId === myId" class="tag">{{ say.you }}</span>
                  <span v-if="user.disabled" class="tag bad">{{ say.disabled }}</span>
                  <span v-else-if="isInvited(user)" class="tag warning">{{ say.invited }}</span>
                </p>
                <p class="aside">
                  <span class="narrow">{{ say.roles[user.role] }} · </span>{{ user.userId }}
                </p>
              </div>
            </div>
          </td>
          <td class="roomy aside">
            <p>{{ user.email }}</p>
            <p>{{ user.mobile }}</p>
          </td>
          <td class="roomy fit">{{ say.roles[user.role] }}</td>
          <td class="fit">
            <div class="actions">
              <IconButton
                v-if="user.role !== 'guest'"
                icon="edit"
                :label="say.edit(user.displayName)"
                @click="editing = user"
              />
              <template v-if="user.userId !== myId">
                <IconButton
                  v-if="user.role !== 'guest'"
                  icon="key"
                  :label="say.actions.reset.label(user.displayName)"
                  :disabled="user.disabled"
                  @click="asked = { user, action: 'reset' }"
                />
                <IconButton
                  class="last"
                  :icon="user.disabled ? 'undo' : 'remove'"
                  :label="say.actions[switchOf(user)].label(user.displayName)"
                  @click="asked = { user, action: switchOf(user) }"
                />
              </template>
            </div>
          </td>
        </tr>
      </tbody>
    </DataTable>
    <UserDialog v-if="editing" :user="editing" @changed="report" @close="editing = null" />
    <FormDialog
      v-if="asked"
      :title="say.actions[asked.action].label(asked.user.displayName)"
      :verb="say.actions[asked.action].verb"
      :danger="asked.action === 'disable'"
      :act="act"
      :explain="explainRefusal"
      @close="asked = null"
    >
      <p>{{ say.actions[asked.action].effect }}</p>
    </FormDialog>
  </div>
</template>

<style scoped>
td {
  overflow-wrap: anywhere;
}

.who {
  display: flex;
  align-items: center;
  gap: 10px;
  line-height: 1.35;
}

.name {
  display: flex;
  flex-wrap: wrap;
  align-items: center;
  gap: 2px 6px;
}

.actions {
  display: flex;
  margin: -4px -8px;
}

.last {
  margin-left: auto;
}
</style>
