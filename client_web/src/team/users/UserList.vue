<script setup lang="ts">
import { ref, shallowRef, watch } from "vue";
import AppIcon from "../../components/base/AppIcon.vue";
import { locale } from "../../text/words";
import { api } from "../api";
import EmptyState from "../parts/EmptyState.vue";
import LoadState from "../parts/LoadState.vue";
import PageSteps from "../parts/PageSteps.vue";
import SearchBox from "../parts/SearchBox.vue";
import { useLoad } from "../requests";
import { toast } from "../toast";
import LinkDialog from "./LinkDialog.vue";
import UserDialog from "./UserDialog.vue";
import type { Role, User, UserPage } from "./users";
import UserTable from "./UserTable.vue";
import { userWords as say } from "./words";

const LIMIT = 25;

/** With `teamOnly` it lists admins and staff, and has no filters. */
const { teamOnly } = defineProps<{ teamOnly?: boolean }>();
const emit = defineEmits<{ changed: [] }>();

const search = ref("");
const role = ref<Role | "team" | "">(teamOnly ? "team" : "");
const offset = ref(0);
const isAdding = ref(false);
const invited = shallowRef<User | null>(null);

watch([search, role], () => (offset.value = 0), { flush: "sync" });
const loaded = useLoad(() => {
  const query = { search: search.value, role: role.value, offset: offset.value, limit: LIMIT };
  return api.get<UserPage>("users", query);
}, [search, role, offset]);

// A change can take the last row off the last page.
watch(
  () => loaded.data,
  (page) => {
    if (page?.users.length === 0) offset.value = Math.max(offset.value - LIMIT, 0);
  },
);

function counted(key: Role): string {
  const count = loaded.data?.counts[key].toLocaleString(locale.value);
  return count ? `${say.value.roles[key]} (${count})` : say.value.roles[key];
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
      <PageSteps v-model="offset" :total="data.total" :limit="LIMIT" />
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
