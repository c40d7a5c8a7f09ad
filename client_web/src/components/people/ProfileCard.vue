<script setup lang="ts">
import { computed } from "vue";
import type { Chat } from "../../stores/chat";
import { words } from "../../text/words";
import PeerAvatar from "../base/PeerAvatar.vue";

const { chat, userId } = defineProps<{ chat: Chat; userId: string }>();

const peer = computed(() => chat.peers.user(userId));
const facts = computed(() => {
  const { mobile, email } = chat.users.get(userId) ?? {};
  return [
    { label: words.value.userId, value: userId },
    { label: words.value.people.mobile, value: mobile },
    { label: words.value.people.email, value: email },
  ].filter(({ value }) => value);
});
</script>

<template>
  <div class="card">
    <PeerAvatar :peer="peer" :size="72" />
    <p class="name" dir="auto">{{ peer.publicName }}</p>
    <slot />
  </div>
  <dl>
    <template v-for="{ label, value } in facts" :key="label">
      <dt>{{ label }}</dt>
      <dd>{{ value }}</dd>
    </template>
  </dl>
</template>

<style scoped>
.card {
  display: grid;
  justify-items: center;
  gap: 6px;
  text-align: center;
}

.name {
  font-size: 19px;
  font-weight: 700;
}

dl {
  display: grid;
  grid-template-columns: max-content 1fr;
  gap: 6px 16px;
  margin: 0;
  padding: 12px 14px;
  border-radius: 12px;
  background: var(--surface-sunken);
  font-size: 14px;
}

dt {
  color: var(--text-muted);
}

dd {
  margin: 0;
}
</style>
