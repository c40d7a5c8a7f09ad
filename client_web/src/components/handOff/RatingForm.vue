<script setup lang="ts">
import { computed, ref, useId } from "vue";
import { words } from "../../text/words";
import AppIcon from "../base/AppIcon.vue";
import IconButton from "../base/IconButton.vue";
import TextField from "../base/TextField.vue";

const MAX_COMMENT_LENGTH = 2000;

defineProps<{ busy: boolean }>();
defineEmits<{ rate: [rating: number, comment: string]; dismiss: [] }>();

const id = useId();
const own = computed(() => words.value.handOff);
const rating = ref(0);
const comment = ref("");
</script>

<template>
  <form class="stack" @submit.prevent="rating && $emit('rate', rating, comment.trim())">
    <div role="radiogroup" :aria-labelledby="id">
      <p :id="id">{{ own.rate }}</p>
      <label v-for="stars in 5" :key="stars" :class="{ lit: stars <= rating }">
        <input
          v-model="rating"
          type="radio"
          :name="id"
          :value="stars"
          :aria-label="own.stars(stars)"
        />
        <AppIcon name="star" :size="28" />
      </label>
    </div>
    <IconButton class="skip" icon="close" :label="own.notNow" @click="$emit('dismiss')" />
    <TextField v-if="rating" v-model="comment" :label="own.comment" :maxlength="MAX_COMMENT_LENGTH">
      <button class="button" :aria-busy="busy">{{ own.sendRating }}</button>
    </TextField>
  </form>
</template>

<style scoped>
form {
  position: relative;
  gap: 4px;
}

[role="radiogroup"] {
  text-align: center;
}

p {
  padding: 0 32px;
  font-weight: 600;
}

.skip {
  position: absolute;
  top: 2px;
  right: 2px;
}

label {
  position: relative;
  display: inline-flex;
  padding: 7px;
  color: var(--text-muted);
}

input {
  position: absolute;
  inset: 0;
  width: 100%;
  height: 100%;
  margin: 0;
  border-radius: 8px;
  outline-offset: -2px;
  appearance: none;
  cursor: pointer;
}

.lit svg {
  fill: #f5b301;
  stroke: var(--warning);
}
</style>
