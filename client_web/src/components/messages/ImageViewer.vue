<script setup lang="ts">
import { ref } from "vue";
import { words } from "../../text/words";
import AppDialog from "../base/AppDialog.vue";

/** `link` is the address as sent, which is offered if this server has no such file. */
defineProps<{ source: string; link: string }>();
defineEmits<{ close: [] }>();

const state = ref<"loading" | "shown" | "failed">("loading");
const zoomed = ref(false);
</script>

<template>
  <AppDialog :title="words.content.image" full-screen @close="$emit('close')">
    <template #actions>
      <a v-if="state !== 'failed'" class="button quiet small" :href="source" download>
        {{ words.media.download }}
      </a>
    </template>
    <p v-if="state === 'failed'" role="alert">
      {{ words.media.unavailable }}
      <a :href="link" target="_blank" rel="noopener noreferrer">{{ link }}</a>
    </p>
    <span v-else-if="state === 'loading'" class="spinner" role="img" :aria-label="words.loading" />
    <div v-show="state === 'shown'" class="stage" :class="{ zoomed }" tabindex="0">
      <img
        :src="source"
        :alt="words.content.image"
        @load="state = 'shown'"
        @error="state = 'failed'"
        @click="zoomed = !zoomed"
      />
    </div>
  </AppDialog>
</template>

<style scoped>
.stage {
  display: flex;
  width: 100%;
  height: 100%;
  overflow: auto;
}

img {
  max-width: 100%;
  max-height: 100%;
  margin: auto;
  object-fit: contain;
  cursor: zoom-in;
}

.zoomed img {
  max-width: none;
  max-height: none;
  cursor: zoom-out;
}

a {
  color: var(--accent-text);
}
</style>
