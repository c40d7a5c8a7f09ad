<script setup lang="ts">
import { ref, shallowRef } from "vue";
import AppIcon from "../../components/base/AppIcon.vue";
import { api } from "../api";
import { figure } from "../figures";
import EmptyState from "../parts/EmptyState.vue";
import LoadState from "../parts/LoadState.vue";
import PageSteps from "../parts/PageSteps.vue";
import SearchBox from "../parts/SearchBox.vue";
import { usePaged } from "../requests";
import { toast } from "../toast";
import LinkDialog from "./LinkDialog.vue";
import UserDialog from "./UserDialog.vue";
import type { Role, User, UserPage } from "./users";
import UserTable from "./UserTable.vue";
import { userWords as say } from "./words";

/** With `teamOnly` it lists admins and staff, and has no filters. */
const { teamOnly } = defineProps<{ teamOnly?: boolean }>();
const emit = defineEmits<{ changed: [] }>();

const search = ref("");
const role = ref<Role | "team" | "">(teamOnly ? "team" : "");
const isAdding = ref(false);
const invited = shallowRef<User | null>(null);

const { loaded, offset, limit } = usePaged(
  25,
  (page) => api.get<UserPage>("users", { search: search.value, role: role.value, ...page }),
  [search, role],
);

function counted(key: Role): string {
  const name = say.value.roles[key];
  return loaded.data ? `${name} (${figure(loaded.data.counts[key])})` : name;
}

function showAll(): void {
  search.value = role.value = "";
}

function onChanged(user: User): void {
  invited.value = user;
  void loaded.reload();
  emit("changed");
}

function onAdded(user: User): void {
  if (!user.link) toast(say.value.added(user.displayName));
  onChanged(user);
}
</script>

<template>
  <div class="stack">
    <div class="toolbar">
      <template v-if="!teamOnly">
        <SearchBox v-model="search" class="search" maxlength="200" :label="say.search" />
        <select v-model="role" class="field small" :aria-label="say.role">
          <option value="">{{ say.everyone }}</option>
          <option v-for="(_, key) in say.roles" :key="key" :value="key">{{ counted(key) }}</option>
        </select>
      </template>
      <button class="button small" :class="{ end: !teamOnly }" @click="isAdding = true">
        <AppIcon name="plus" :size="17" />{{ say.add }}
      </button>
    </div>
    <LoadState v-slot="{ data }" :loaded="loaded">
      <UserTable v-if="data.users.length" :users="data.users" @changed="onChanged" />
      <EmptyState v-else icon="search" :title="say.noMatch">
        {{ say.noMatchHelp }}
        <template #action>
          <button class="button plain small" @click="showAll">{{ say.showAll }}</button>
        </template>
      </EmptyState>
      <PageSteps v-model="offset" :total="data.total" :limit="limit" />
    </LoadState>
    <UserDialog v-if="isAdding" @changed="onAdded" @close="isAdding = false" />
    <LinkDialog v-if="invited?.link" :user="invited" :link="invited.link" @close="invited = null" />
  </div>
</template>

<style scoped>
.search {
  flex: 0 1 280px;
}

.end {
  margin-left: auto;
}

@media (max-width: 600px) {
  .search {
    flex-basis: 100%;
  }
}
</style>
