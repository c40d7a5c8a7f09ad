<script setup lang="ts">
import { onBeforeUnmount, onMounted, useTemplateRef, watch } from "vue";
import { markdownIn } from "../../text/markdown";

const { source } = defineProps<{ source: string }>();

const root = useTemplateRef<HTMLElement>("root");
let draw: ((source: string) => void) | null = null;
let frame = 0;

onMounted(() => {
  draw = root.value && markdownIn(root.value);
  draw?.(source);
});

// Deltas can outrun the screen, and each render parses the whole answer.
watch(
  () => source,
  () => {
    frame ||= requestAnimationFrame(() => {
      frame = 0;
      draw?.(source);
    });
  },
);
onBeforeUnmount(() => cancelAnimationFrame(frame));
</script>

<template>
  <div ref="root" class="markdown" dir="auto" />
</template>

<style>
.markdown :is(p, ul, ol, pre, table, blockquote, hr) {
  margin: 0.6em 0;
}

.markdown :is(h1, h2, h3, h4, h5, h6) {
  margin: 0.9em 0 0.4em;
  font-size: 1em;
  line-height: 1.35;
}

.markdown :is(h1, h2) {
  font-size: 1.13em;
}

.markdown.markdown > :first-child {
  margin-top: 0;
}

.markdown.markdown > :last-child {
  margin-bottom: 0;
}

.markdown :is(ul, ol) {
  padding-inline-start: 1.5em;
}

.markdown li,
.markdown li > :is(ul, ol) {
  margin: 0.2em 0;
}

.markdown a[href] {
  color: var(--accent-text);
  text-underline-offset: 2px;
}

.markdown code {
  padding: 0.1em 0.35em;
  border: 1px solid var(--line);
  border-radius: 5px;
  background: var(--surface);
}

.markdown pre {
  padding: 10px 12px;
  overflow-x: auto;
  border: 1px solid var(--line);
  border-radius: 10px;
  background: var(--surface);
}

.markdown pre code {
  padding: 0;
  border: 0;
}

.markdown blockquote {
  padding-inline-start: 12px;
  border-inline-start: 3px solid var(--line-strong);
  color: var(--text-muted);
}

.markdown hr {
  border: 0;
  border-top: 1px solid var(--line-strong);
}

.markdown table {
  display: block;
  overflow-x: auto;
  border-collapse: collapse;
  font-size: 0.93em;
  overflow-wrap: normal;
}

.markdown :is(th, td) {
  padding: 6px 12px;
  border: 1px solid var(--line);
  background: var(--surface);
  text-align: start;
}

.markdown .source {
  color: var(--text-muted);
  font-size: 0.85em;
}

.markdown .align-center {
  text-align: center;
}

.markdown .align-right {
  text-align: end;
}
</style>
