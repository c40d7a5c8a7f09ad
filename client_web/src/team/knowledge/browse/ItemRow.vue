<script setup lang="ts">
import { computed } from "vue";
import IconButton from "../../../components/base/IconButton.vue";
import { teamWords } from "../../words";
import ClampedText from "../ClampedText.vue";
import { readable } from "../format";
import type { Item } from "../types";
import { knowledgeWords as say, sourceName } from "../words";

const { item } = defineProps<{ item: Item; isBlocked: boolean }>();
const emit = defineEmits<{ edit: []; block: []; delete: [] }>();

const name = computed(() => item.title || readable(item.id));
const facts = computed(() => [
  sourceName(item.source),
  ...(item.page ? [say.value.page(item.page)] : []),
  ...(item.questions.length > 1 ? [say.value.similarCount(item.questions.length - 1)] : []),
]);
</script>

<template>
  <li>
    <p class="title">
      <strong dir="auto">{{ name }}</strong>
      <span class="tag" :class="{ muted: !item.questions.length }">
        {{ item.questions.length ? say.faq : say.passage }}
      </span>
      <span v-if="item.edited" class="tag warning">{{ say.edited }}</span>
      <span v-if="isBlocked" class="tag bad">{{ say.blocked }}</span>
    </p>
    <ClampedText class="body" :text="item.text" />
    <p class="aside">{{ facts.join(" · ") }}</p>
    <div class="actions" role="group" :aria-label="name">
      <IconButton icon="edit" :label="teamWords.edit" @click="emit('edit')" />
      <IconButton
        :icon="isBlocked ? 'undo' : 'remove'"
        :label="isBlocked ? say.unblock : say.block"
        @click="emit('block')"
      />
      <IconButton icon="trash" :label="say.delete" @click="emit('delete')" />
    </div>
  </li>
</template>

<style scoped>
li {
  display: grid;
  grid-template: "title actions" "body actions" "facts actions" / minmax(0, 1fr) auto;
  gap: 4px 12px;
  padding: 12px 10px 12px 16px;
  overflow-wrap: anywhere;
}

li + li {
  border-top: 1px solid var(--line);
}

.title {
  display: flex;
  flex-wrap: wrap;
  grid-area: title;
  align-items: center;
  gap: 2px 8px;
}

.body {
  grid-area: body;
}

.aside {
  grid-area: facts;
  align-self: center;
  font-size: 12.5px;
}

.actions {
  display: flex;
  grid-area: actions;
  align-items: start;
}

@media (max-width: 600px) {
  li {
    grid-template-areas: "title title" "body body" "facts actions";
  }
}
</style>
