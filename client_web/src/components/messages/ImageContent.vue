<script setup lang="ts">
import { computed, ref } from "vue";
import { thumbnailUrl } from "../../files/images";
import { IMAGE, type Content } from "../../protocol/content";
import type { MediaAddress } from "../../protocol/media";
import { labelOf } from "../../text/content";
import { words } from "../../text/words";
import ImageViewer from "./ImageViewer.vue";

/** An image or a sticker. The slot is shown if it is on another host, or nothing of it loads. */
const { content, address } = defineProps<{ content: Content; address: MediaAddress | null }>();

const failures = ref(0);
const viewing = ref(false);
// A sticker's `binaryContent` is its size, not a picture.
const thumbnail = computed(() => thumbnailUrl(content.type === IMAGE ? content.binaryContent : ""));
const source = computed(
  () => [thumbnail.value, address?.own].filter((each) => each)[failures.value] ?? undefined,
);
const isElsewhere = computed(() => address !== null && !address.own);
</script>

<template>
  <button
    v-if="source && !isElsewhere"
    class="picture"
    :class="{ sticker: content.type !== IMAGE }"
    :aria-label="words.media.view"
    :disabled="!address"
    @click="viewing = true"
  >
    <img :src="source" :alt="labelOf(content)" loading="lazy" @error="failures++" />
  </button>
  <slot v-else />
  <ImageViewer
    v-if="viewing && address?.own"
    :source="address.own"
    :link="address.link"
    @close="viewing = false"
  />
</template>

<style scoped>
.picture {
  display: block;
  border-radius: 12px;
  cursor: zoom-in;
}

img {
  display: block;
  min-width: 48px;
  max-width: 100%;
  min-height: 48px;
  max-height: 260px;
  border: 1px solid var(--line);
  border-radius: inherit;
  object-fit: cover;
}

.sticker img {
  max-height: 120px;
  border: 0;
}
</style>
