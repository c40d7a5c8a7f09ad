<script setup lang="ts">
import { figure } from "../figures";
import { teamWords } from "../words";
import PageArrows from "./PageArrows.vue";

const { total, limit } = defineProps<{ total: number; limit: number }>();
const offset = defineModel<number>({ required: true });
const shown = (count: number) => figure(Math.min(count, total));
</script>

<template>
  <PageArrows
    :has-previous="offset > 0"
    :has-next="offset + limit < total"
    @previous="offset = Math.max(offset - limit, 0)"
    @next="offset += limit"
  >
    <span class="aside">
      {{ teamWords.range(shown(offset + 1), shown(offset + limit), shown(total)) }}
    </span>
  </PageArrows>
</template>
