<script setup lang="ts">
import AppIcon from "../../components/base/AppIcon.vue";
import { percent } from "../figures";
import { entryWords as say } from "./entryWords";
import { readable } from "./format";
import type { Step } from "./types";

/** The way from a hit of search to a passage that the walk brought in. */
defineProps<{ via: Step[] }>();
</script>

<template>
  <ol class="path" :aria-label="say.path">
    <li v-for="({ edge, id, title, weight }, at) in via" :key="at">
      <span v-if="at" class="edge">
        <span>{{ say.edges[edge] }}</span>
        <span class="arrow"><AppIcon name="forward" :size="16" /></span>
        <span>{{ weight ? say.weight(weight.toFixed(2)) : "" }}</span>
      </span>
      <span class="node" :class="{ end: at === via.length - 1, asked: !id }">
        <strong dir="auto">{{ id ? title || readable(id) : say.confirmedQuestion }}</strong>
        <span v-if="!at">{{ say.edges.hit }} {{ weight ? percent(weight) : "" }}</span>
      </span>
    </li>
  </ol>
</template>

<style scoped>
.path {
  display: flex;
  flex-wrap: wrap;
  align-items: center;
  gap: 8px 0;
  margin: 0;
  padding: 0;
  font-size: 13px;
  list-style: none;
}

li {
  display: flex;
  align-items: center;
  min-width: 0;
}

.node {
  display: grid;
  max-width: 260px;
  padding: 6px 12px;
  border: 1px solid var(--line-strong);
  border-radius: 10px;
  background: var(--surface);
  overflow-wrap: anywhere;
}

.node.end {
  border-color: var(--accent-text);
  background: var(--selected);
}

.node.asked {
  border-style: dashed;
}

.node span,
.edge {
  color: var(--text-muted);
  font-size: 12px;
}

.edge {
  display: grid;
  flex: none;
  grid-template-rows: 18px 2px 18px;
  text-align: center;
}

.edge > :not(.arrow) {
  padding: 0 16px 0 10px;
}

.arrow {
  position: relative;
  margin-right: 3px;
  background: var(--accent-text);
  color: var(--accent-text);
}

.arrow svg {
  position: absolute;
  top: -7px;
  right: -6px;
  stroke-width: 3;
}
</style>
