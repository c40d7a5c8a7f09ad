<script setup lang="ts">
import IconButton from "../../components/base/IconButton.vue";
import { locale } from "../../text/words";
import { teamWords } from "../words";

const { total, limit } = defineProps<{ total: number; limit: number }>();
const offset = defineModel<number>({ required: true });
const shown = (count: number) => Math.min(count, total).toLocaleString(locale.value);
</script>

<template>
  <div v-if="total > limit || offset" class="buttons">
    <span class="aside">
      {{ teamWords.range(shown(offset + 1), shown(offset + limit), shown(total)) }}
    </span>
    <IconButton
      icon="back"
      :label="teamWords.previous"
      :disabled="!offset"
      @click="offset = Math.max(offset - limit, 0)"
    />
    <IconButton
      icon="forward"
      :label="teamWords.next"
      :disabled="offset + limit >= total"
      @click="offset += limit"
    />
  </div>
</template>
