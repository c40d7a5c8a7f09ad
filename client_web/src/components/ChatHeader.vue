<script setup lang="ts">
import { computed } from "vue";
import type { Chat } from "../stores/chat";
import type { Peer } from "../stores/peers";
import { listNames } from "../text/notices";
import { words } from "../text/words";
import AppIcon from "./base/AppIcon.vue";
import PeerAvatar from "./base/PeerAvatar.vue";

const { chat, peer } = defineProps<{ chat: Chat; peer: Peer }>();

const mode = computed(() => chat.config().mode);
const staff = computed(() => chat.handOffs.of(peer.id)?.staff);
const typists = computed(() => chat.typing.who(peer.id));
const detail = computed(() => {
  if (peer.kind !== "group") return `@${peer.id}`;
  const count = chat.groups.members(peer.id)?.length;
  return count ? words.value.groups.members(count) : "";
});
</script>

<template>
  <header>
    <slot name="leading" />
    <PeerAvatar :peer="peer" :size="38" />
    <div class="title">
      <div class="name">
        <h2 class="truncate">{{ peer.name }}</h2>
        <span v-if="peer.kind === 'bot'" class="tag">{{ words.bot }}</span>
      </div>
      <p v-if="staff" class="detail mode">
        <AppIcon name="headset" :size="14" />
        <span class="truncate">{{ words.handOff.withPerson(staff) }}</span>
      </p>
      <p v-else-if="peer.bot" class="detail mode">
        <AppIcon :name="mode === 'model' ? 'spark' : 'book'" :size="14" />
        {{ words.mode[mode] }}
      </p>
      <p v-else-if="typists.length" class="detail typing truncate">
        {{ words.typing(listNames(typists, chat.userId, chat.peers), typists.length) }}
      </p>
      <p v-else class="detail truncate">{{ detail }}</p>
    </div>
    <slot name="actions" />
  </header>
</template>

<style scoped>
header {
  display: flex;
  flex: none;
  align-items: center;
  gap: 12px;
  min-height: var(--header-height);
  padding: 6px 12px 6px 20px;
  border-bottom: 1px solid var(--line);
}

.title {
  flex: 1;
  min-width: 0;
  line-height: 1.35;
}

.name {
  display: flex;
  align-items: center;
  gap: 8px;
}

h2 {
  font-size: 16px;
}

.detail {
  color: var(--text-muted);
  font-size: 12.5px;
}

.mode {
  display: flex;
  align-items: center;
  gap: 5px;
}

.typing {
  color: var(--accent-text);
}

@container (max-width: 480px) {
  header {
    gap: 10px;
    padding-inline: 14px 6px;
  }

  .mode {
    font-size: 12px;
    line-height: 1.25;
  }

  .mode svg {
    display: none;
  }
}
</style>
