<script setup lang="ts">
import { thumbnailUrl } from "../../files/images";
import type { Attachment } from "../../stores/uploads";
import { sizeLabel } from "../../text/content";
import { words } from "../../text/words";
import AppIcon from "../base/AppIcon.vue";
import IconButton from "../base/IconButton.vue";

defineProps<{ attachments: Attachment[] }>();
defineEmits<{ remove: [attachment: Attachment] }>();
</script>

<template>
  <ul>
    <li v-for="(each, index) in attachments" :key="index">
      <img
        v-if="each.content.binaryContent"
        :src="thumbnailUrl(each.content.binaryContent)"
        alt=""
      />
      <AppIcon v-else name="file" />
      <span class="lines">
        <span class="truncate">{{ each.file.name }}</span>
        <span class="size">{{ sizeLabel(each.file.size) }}</span>
      </span>
      <IconButton
        icon="close"
        :label="words.media.detach(each.file.name)"
        @click="$emit('remove', each)"
      />
    </li>
  </ul>
</template>

<style scoped>
ul {
  display: flex;
  gap: 6px;
  width: 100%;
  margin: 0;
  padding: 0;
  overflow-x: auto;
  list-style: none;
}

li {
  display: flex;
  flex: none;
  align-items: center;
  gap: 8px;
  max-width: 230px;
  padding: 5px 2px 5px 8px;
  border-radius: 12px;
  background: var(--bubble);
  font-size: 13px;
}

img {
  width: 36px;
  height: 36px;
  border-radius: 7px;
  object-fit: cover;
}

.lines {
  display: grid;
  line-height: 1.3;
}

.size {
  color: var(--text-muted);
  font-size: 12px;
}
</style>
