<script setup lang="ts">
import AppIcon from "../base/AppIcon.vue";
import type { IconName } from "../base/icons";

/** An icon and two lines. With `href` it is a link; with `download` too, it saves the file. */
defineProps<{ icon: IconName; title: string; detail?: string; href?: string; download?: string }>();
</script>

<template>
  <component
    :is="href ? 'a' : 'span'"
    class="card"
    v-bind="href && { href, download, target: '_blank', rel: 'noopener noreferrer' }"
  >
    <AppIcon :name="icon" :size="26" />
    <span class="lines">
      <bdi class="title">{{ title }}</bdi>
      <span v-if="detail" class="detail">{{ detail }}</span>
    </span>
  </component>
</template>

<style scoped>
.card {
  display: flex;
  align-items: center;
  gap: 10px;
  border-radius: 4px;
  outline-color: currentcolor;
  color: inherit;
  text-decoration: none;
}

.lines {
  display: grid;
  line-height: 1.4;
}

.title {
  font-weight: 600;
}

a:hover .title {
  text-decoration: underline;
}

.detail {
  font-size: 12.5px;
  opacity: 0.85;
}
</style>
