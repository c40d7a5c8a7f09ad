<script setup lang="ts">
import { computed, ref } from "vue";
import { thumbnailUrl } from "../../files/images";
import { CALL, FILE, fileNameOf, IMAGE, LOCATION, numberIn } from "../../protocol/content";
import { STICKER, VIDEO, VOICE, type Content } from "../../protocol/content";
import type { Media } from "../../protocol/media";
import { labelOf, sizeLabel } from "../../text/content";
import { words } from "../../text/words";
import type { IconName } from "../base/icons";
import ImageContent from "./ImageContent.vue";
import MediaCard from "./MediaCard.vue";

const ICONS: Record<number, IconName> = {
  [VOICE]: "voice",
  [IMAGE]: "image",
  [LOCATION]: "place",
  [FILE]: "file",
  [VIDEO]: "video",
  [STICKER]: "image",
  [CALL]: "phone",
};
/** FshareIM's apps record AMR, which no browser plays. */
const PLAYABLE_SOUND = /\.(aac|m4a|mp3|ogg|opus|wav|webm)$/i;

/** Anything but text. Only what is on this server is loaded; the rest is a link. */
const { content, media } = defineProps<{ content: Content; media: Pick<Media, "locate"> }>();

const address = computed(() => media.locate(content.remoteMediaUrl));
const own = computed(() => address.value?.own);
const unplayable = ref(false);

const card = computed(() => {
  const { media: say } = words.value;
  const { type, searchableContent } = content;
  const plain = { icon: ICONS[type] ?? "alert", title: labelOf(content) };
  if (type === CALL) return { ...plain, detail: say.noCalls };
  if (!(type in ICONS)) return { ...plain, detail: searchableContent };
  if (type === LOCATION) {
    const href = mapLink();
    return { ...plain, title: searchableContent || plain.title, href, detail: href && say.openMap };
  }
  const name = type === FILE ? fileNameOf(content) : "";
  const link = address.value?.link;
  const way = link && (own.value ? say.download : say.elsewhere(new URL(link).host));
  return {
    ...plain,
    title: name || plain.title,
    detail: [measure(), way].filter((part) => part).join(" · "),
    href: own.value ?? link,
    download: own.value ? name : undefined,
  };
});

function measure(): string {
  const seconds = numberIn(content, "duration");
  if (seconds !== null) return words.value.media.seconds(Math.round(seconds));
  const size = content.type === FILE && /^\d{1,15}$/.exec(content.content ?? "");
  return size ? sizeLabel(Number(size[0])) : "";
}

function mapLink(): string | undefined {
  const [lat, long] = [numberIn(content, "lat"), numberIn(content, "long")];
  if (lat === null || long === null) return undefined;
  return `https://www.openstreetmap.org/?mlat=${lat}&mlon=${long}&zoom=16`;
}
</script>

<template>
  <ImageContent
    v-if="content.type === IMAGE || content.type === STICKER"
    :content="content"
    :address="address"
  >
    <MediaCard v-bind="card" />
  </ImageContent>
  <video
    v-else-if="content.type === VIDEO && own && !unplayable"
    :src="own"
    :poster="thumbnailUrl(content.binaryContent)"
    :aria-label="card.title"
    controls
    playsinline
    preload="none"
    @error="unplayable = true"
  />
  <audio
    v-else-if="content.type === VOICE && own && PLAYABLE_SOUND.test(own) && !unplayable"
    :src="own"
    :aria-label="card.title"
    controls
    preload="none"
    @error="unplayable = true"
  />
  <MediaCard v-else v-bind="card" />
</template>

<style scoped>
video,
audio {
  display: block;
  width: 300px;
  max-width: 100%;
}

video {
  aspect-ratio: 4 / 3;
  border-radius: 12px;
  background: #000;
}
</style>
