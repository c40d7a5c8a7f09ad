<script setup lang="ts">
import { computed, useId } from "vue";
import { webAddress } from "../../protocol/media";
import type { Citation } from "../../protocol/types";
import { words } from "../../text/words";
import AppIcon from "../base/AppIcon.vue";
import MarkdownText from "./MarkdownText.vue";

const { citations } = defineProps<{ citations: Citation[] }>();

const headingId = useId();
const sources = computed(() => citations.map((each) => ({ ...each, link: webAddress(each.url) })));

/** Waits out the frame in which a chat that follows its end scrolls there. */
function reveal({ target }: Event): void {
  if (!(target instanceof HTMLDetailsElement) || !target.open) return;
  requestAnimationFrame(() => setTimeout(() => target.scrollIntoView({ block: "nearest" })));
}
</script>

<template>
  <div class="sources" role="group" :aria-labelledby="headingId">
    <p :id="headingId" class="heading">{{ words.answers.sources(citations.length) }}</p>
    <details v-for="(citation, index) in sources" :key="index" @toggle="reveal">
      <summary>
        <AppIcon name="file" :size="15" />
        <span class="title" dir="auto">{{ citation.title || citation.id }}</span>
        <span v-if="citation.page" class="page">{{ words.answers.page(citation.page) }}</span>
        <AppIcon class="chevron" name="forward" :size="14" />
      </summary>
      <blockquote tabindex="0"><MarkdownText :source="citation.quote" /></blockquote>
      <a v-if="citation.link" :href="citation.link.href" target="_blank" rel="noopener noreferrer">
        {{ words.media.elsewhere(citation.link.host) }}
      </a>
    </details>
  </div>
</template>

<style scoped>
.sources {
  display: flex;
  flex-wrap: wrap;
  align-items: flex-start;
  gap: 5px;
  max-width: 100%;
  margin-top: 5px;
  font-size: 13px;
  overflow-wrap: anywhere;
}

.heading {
  padding: 5px 2px 0 4px;
  color: var(--text-muted);
}

details {
  max-width: 100%;
  border: 1px solid var(--line);
  border-radius: 10px;
  background: var(--surface-raised);
  scroll-margin: 12px;
}

details[open] {
  width: 100%;
}

summary {
  display: flex;
  align-items: center;
  gap: 6px;
  padding: 4px 7px 4px 9px;
  border-radius: 9px;
  color: var(--text-muted);
  cursor: pointer;
}

summary::-webkit-details-marker {
  display: none;
}

.title {
  flex: 1;
  min-width: 0;
  color: var(--text);
}

details:not([open]) .title {
  max-width: 280px;
  overflow: hidden;
  text-overflow: ellipsis;
  white-space: nowrap;
}

[open] .title {
  font-weight: 600;
}

.page {
  flex: none;
  font-size: 12px;
}

[open] .chevron {
  transform: rotate(90deg);
}

blockquote {
  max-height: min(260px, 40vh);
  margin: 4px 12px 10px;
  padding-inline-start: 10px;
  overflow-y: auto;
  border-inline-start: 3px solid var(--accent-text);
  font-size: 13.5px;
}

a {
  display: inline-block;
  margin: 0 12px 10px;
  color: var(--accent-text);
  text-underline-offset: 2px;
}

@media (hover: hover) {
  summary:hover {
    background: var(--hover);
  }
}

@media (pointer: coarse) {
  summary,
  .heading {
    padding-block: 8px;
  }
}
</style>
