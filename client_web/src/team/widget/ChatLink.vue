<script setup lang="ts">
import { encode, renderSVG } from "uqr";
import { computed } from "vue";
import CopyField from "../parts/CopyField.vue";
import { widgetWords as own } from "./words";

/** Scanners need a margin of four squares. */
const OPTIONS = { ecc: "M", border: 4 } as const;
const PIXELS_A_SQUARE = 24;

const { link } = defineProps<{ bot: string; link: string }>();

/** WeChat recognises a code in a PNG when it is pressed. Printers want an SVG. */
const files = computed(() => {
  const { data, size } = encode(link, OPTIONS);
  const canvas = document.createElement("canvas");
  canvas.width = canvas.height = size * PIXELS_A_SQUARE;
  const pen = canvas.getContext("2d") as CanvasRenderingContext2D;
  pen.scale(PIXELS_A_SQUARE, PIXELS_A_SQUARE);
  data.forEach((row, y) => {
    row.forEach((isDark, x) => {
      pen.fillStyle = isDark ? "#000" : "#fff";
      pen.fillRect(x, y, 1, 1);
    });
  });
  const svg = `data:image/svg+xml,${encodeURIComponent(renderSVG(link, OPTIONS))}`;
  return { png: canvas.toDataURL(), svg };
});
</script>

<template>
  <div class="share">
    <img :src="files.png" :alt="own.qr" width="148" height="148" />
    <div class="stack">
      <p class="aside">{{ own.shareHelp }}</p>
      <CopyField :label="own.link" :text="link" />
      <div class="toolbar">
        <a class="button plain small" :href="link" target="_blank" rel="noopener">{{
          own.openLink
        }}</a>
        <a
          v-for="(file, format) in files"
          :key="format"
          class="button plain small"
          :href="file"
          :download="`${bot}-qr.${format}`"
        >
          {{ own.download(format.toUpperCase()) }}
        </a>
      </div>
    </div>
  </div>
</template>

<style scoped>
.share {
  display: flex;
  flex-wrap: wrap;
  align-items: flex-start;
  justify-content: center;
  gap: 16px;
}

.stack {
  flex: 1 1 260px;
  min-width: 0;
}

img {
  border: 1px solid var(--line);
  border-radius: 10px;
}
</style>
