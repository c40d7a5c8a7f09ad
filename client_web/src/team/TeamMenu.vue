<script setup lang="ts">
import { useMediaQuery } from "@vueuse/core";
import { computed, ref, watch } from "vue";
import { useRoute } from "vue-router";
import logo from "../assets/logo.svg";
import AppIcon from "../components/base/AppIcon.vue";
import IconButton from "../components/base/IconButton.vue";
import PreferenceButtons from "../components/base/PreferenceButtons.vue";
import UnreadBadge from "../components/base/UnreadBadge.vue";
import { language } from "../stores/preferences";
import { words } from "../text/words";
import { live } from "./desk/live";
import { isAllowed, SCREENS, type Group } from "./screens";
import { session, type Me } from "./session";
import PasswordDialog from "./users/PasswordDialog.vue";
import { userWords } from "./users/words";
import { teamWords } from "./words";

defineProps<{ me: Me }>();
defineEmits<{ chosen: [] }>();
const route = useRoute();
const isChangingPassword = ref(false);
/** Too low for every item, so it shows Support and one more group. */
const isLow = useMediaQuery("(min-width: 821px) and (max-height: 799px)");

const groups = computed(() =>
  (Object.keys(SCREENS) as Group[])
    .map((name) => ({
      name,
      items: SCREENS[name]
        .filter(isAllowed)
        .flatMap(({ path, title, icon }) =>
          icon ? { icon, title: title[language.value], link: path.replace(/\/:.*/, "") } : [],
        ),
    }))
    .filter(({ items }) => items.length),
);

const isCurrent = (link: string) => `${route.path}/`.startsWith(`${link}/`);

const unfolded = ref("bot");
const folds = (name: string) => isLow.value && name !== "support";
const shows = (name: string) => !folds(name) || name === unfolded.value;
watch(
  () => groups.value.find(({ items }) => items.some(({ link }) => isCurrent(link)))?.name,
  (name) => {
    if (name && name !== "support") unfolded.value = name;
  },
  { immediate: true },
);
</script>

<template>
  <nav :aria-label="teamWords.menu">
    <a class="brand" href="./" :title="teamWords.openChat">
      <img :src="logo" alt="" width="26" height="26" />{{ words.product }}
    </a>
    <div class="groups">
      <div v-for="{ name, items } in groups" :key="name">
        <button
          v-if="folds(name)"
          class="group"
          :aria-expanded="shows(name)"
          @click="unfolded = shows(name) ? '' : name"
        >
          {{ teamWords.groups[name] }}<AppIcon name="forward" :size="14" />
        </button>
        <p v-else class="group">{{ teamWords.groups[name] }}</p>
        <ul v-show="shows(name)" class="rows" :aria-label="teamWords.groups[name]">
          <li v-for="{ link, icon, title } in items" :key="link">
            <RouterLink
              class="row"
              :to="link"
              :aria-current="isCurrent(link) ? 'page' : undefined"
              @click="isCurrent(link) && $emit('chosen')"
            >
              <AppIcon :name="icon" :size="18" />
              <span class="label truncate">{{ title }}</span>
              <UnreadBadge v-if="link === '/desk'" :count="live.attention" />
            </RouterLink>
          </li>
        </ul>
      </div>
    </div>
    <div class="account">
      <div class="label">
        <p class="truncate" :title="me.userId">{{ me.displayName }}</p>
        <p class="role">{{ teamWords.roles[me.role] }}</p>
      </div>
      <IconButton
        icon="lock"
        :label="userWords.password.change"
        @click="isChangingPassword = true"
      />
      <PreferenceButtons />
      <IconButton icon="signOut" :label="words.signOut" @click="session.signOut()" />
    </div>
    <Teleport v-if="isChangingPassword" to="body">
      <PasswordDialog :user-id="me.userId" @close="isChangingPassword = false" />
    </Teleport>
  </nav>
</template>

<style scoped>
nav {
  display: flex;
  flex-direction: column;
  border-right: 1px solid var(--line);
  background: var(--surface-sunken);
  font-size: 14px;
}

a {
  color: inherit;
  text-decoration: none;
}

.brand {
  display: flex;
  align-items: center;
  gap: 9px;
  margin: 16px 18px 4px;
  font-size: 17px;
  font-weight: 700;
}

.groups {
  flex: 1;
  padding: 0 8px 8px;
  overflow-y: auto;
}

.group {
  display: flex;
  align-items: center;
  justify-content: space-between;
  width: 100%;
  margin-top: 6px;
  padding: 3px 10px;
  border-radius: 8px;
  color: var(--text-muted);
  font-size: 12px;
  font-weight: 600;
}

button.group:hover {
  background: var(--hover);
}

[aria-expanded="true"] svg {
  transform: rotate(90deg);
}

.rows {
  gap: 0;
}

.row {
  padding: 4px 10px;
  border-radius: 8px;
}

.row[aria-current] {
  background: var(--selected);
  color: var(--accent-text);
  font-weight: 600;
}

.label {
  flex: 1;
  min-width: 0;
}

.account {
  display: flex;
  flex-wrap: wrap;
  align-items: center;
  justify-content: space-between;
  padding: 8px 10px 4px;
  border-top: 1px solid var(--line);
  line-height: 1.3;
}

.account .label {
  display: flex;
  flex-basis: 100%;
  align-items: baseline;
  gap: 8px;
  padding: 0 8px;
}

.role {
  flex: none;
  color: var(--text-muted);
  font-size: 12px;
}

@media (max-width: 820px) {
  .brand {
    display: none;
  }

  .row {
    padding: 10px;
  }
}
</style>
