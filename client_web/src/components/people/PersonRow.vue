<script setup lang="ts">
import type { Peer } from "../../stores/peers";
import { words } from "../../text/words";
import PeerAvatar from "../base/PeerAvatar.vue";

/** An avatar, a name and a second line. Put it in a button or a label to make it act. */
defineProps<{ peer: Peer; detail?: string }>();
</script>

<template>
  <span class="person">
    <PeerAvatar :peer="peer" :size="36" />
    <span class="lines">
      <span class="title">
        <span class="name truncate">{{ peer.name }}</span>
        <span v-if="peer.kind === 'bot'" class="tag">{{ words.bot }}</span>
      </span>
      <span class="detail truncate">{{ detail ?? peer.id }}</span>
    </span>
  </span>
</template>

<style scoped>
.person {
  display: flex;
  flex: 1;
  align-items: center;
  gap: 10px;
  min-width: 0;
}

.lines {
  display: grid;
  line-height: 1.35;
}

.title {
  display: flex;
  align-items: center;
  gap: 6px;
  min-width: 0;
}

.name {
  font-weight: 600;
}

.detail {
  color: var(--text-muted);
  font-size: 12.5px;
}
</style>
