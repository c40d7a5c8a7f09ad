<script setup lang="ts">
import { computed, ref } from "vue";
import type { Peer } from "../../stores/peers";
import AppIcon from "./AppIcon.vue";

const COLOURS = ["#c2500f", "#c2255c", "#7048e8", "#3b5bdb", "#0b7f8c", "#24803a"];

const { peer, size = 40 } = defineProps<{ peer: Peer; size?: number }>();

const unloadable = ref<string | null>(null);
const style = computed(() => {
  const hash = Array.from(peer.id).reduce((sum, letter) => sum + letter.charCodeAt(0), 0);
  return { "--size": `${size}px`, "--colour": COLOURS[hash % COLOURS.length] };
});
</script>

<template>
  <span
    class="avatar"
    :class="{ square: peer.kind !== 'person' }"
    :style="style"
    aria-hidden="true"
  >
    <img
      v-if="peer.portrait && peer.portrait !== unloadable"
      :src="peer.portrait"
      alt=""
      loading="lazy"
      @error="unloadable = peer.portrait"
    />
    <AppIcon v-else-if="peer.kind !== 'person'" :name="peer.kind" :size="size * 0.6" />
    <template v-else>{{ Array.from(peer.name)[0]?.toUpperCase() }}</template>
  </span>
</template>

<style scoped>
.avatar {
  display: grid;
  flex: none;
  place-items: center;
  width: var(--size);
  height: var(--size);
  border-radius: 50%;
  background: var(--colour);
  color: #fff;
  font-size: calc(var(--size) * 0.42);
  font-weight: 600;
  user-select: none;
}

img {
  width: var(--size);
  height: var(--size);
  border-radius: inherit;
  object-fit: cover;
}

.square {
  border-radius: 30%;
  background: var(--bot-avatar, var(--colour));
  color: var(--on-bot-avatar, #fff);
}
</style>
