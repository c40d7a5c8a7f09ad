<script setup lang="ts">
import type { Peer } from "../stores/peers";
import { language } from "../stores/preferences";
import { words } from "../text/words";
import MarkdownText from "./messages/MarkdownText.vue";
import PeerAvatar from "./base/PeerAvatar.vue";

defineProps<{ peer: Peer; isNew: boolean; forCustomers: boolean }>();
</script>

<template>
  <section class="welcome" :class="{ alone: isNew }">
    <PeerAvatar :peer="peer" :size="isNew ? 60 : 44" />
    <p class="name">{{ peer.name }}</p>
    <MarkdownText v-if="peer.bot" class="greeting" :source="peer.bot.greeting[language]" />
    <p v-else-if="isNew && peer.kind === 'person'" class="greeting">
      {{ words.sayHello(peer.name) }}
    </p>
    <p v-if="peer.bot?.empty && !forCustomers" class="notice">
      {{ words.emptyBot }} <code class="command">feida ingest</code>
    </p>
    <slot />
  </section>
</template>

<style scoped>
.welcome {
  display: flex;
  flex-direction: column;
  align-items: center;
  padding: 16px 0 8px;
  text-align: center;
  overflow-wrap: anywhere;
}

.alone {
  margin-block: auto;
  padding-bottom: 32px;
}

.name {
  margin: 10px 0 4px;
  font-size: 16px;
  font-weight: 700;
}

.alone .name {
  margin-top: 16px;
  font-size: 22px;
  letter-spacing: -0.01em;
}

.greeting {
  max-width: 480px;
  text-wrap: balance;
  color: var(--text-muted);
}

.notice {
  max-width: 440px;
  margin-top: 18px;
  padding: 12px 16px;
  border: 1px dashed var(--line-strong);
  border-radius: 12px;
  color: var(--text-muted);
  font-size: 13.5px;
}
</style>
