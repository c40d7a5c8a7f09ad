<script setup lang="ts">
import { ref, watch } from "vue";
import { useAction } from "../../composables/useAction";
import type { Users } from "../../stores/users";
import { words } from "../../text/words";
import FailureNote from "../base/FailureNote.vue";
import IconButton from "../base/IconButton.vue";

/** Typing is for the parent to filter its own list by. Enter asks the server as well. */
const { users } = defineProps<{ users: Users }>();
const emit = defineEmits<{ found: [userIds: string[]] }>();
const query = defineModel<string>({ required: true });

const action = useAction();
const foundNobody = ref(false);
watch(query, () => (foundNobody.value = false));

async function search(): Promise<boolean> {
  const keyword = query.value;
  const found = keyword ? await users.search(keyword) : [];
  if (found && keyword === query.value) {
    foundNobody.value = keyword !== "" && found.length === 0;
    emit("found", found);
  }
  return found !== null;
}
</script>

<template>
  <form role="search" @submit.prevent="action.run(search)">
    <div class="line">
      <input
        v-model.trim="query"
        class="field"
        enterkeyhint="search"
        autocapitalize="off"
        spellcheck="false"
        :aria-label="words.people.searchHint"
        :placeholder="words.people.searchHint"
      />
      <IconButton type="submit" icon="search" :label="words.people.search" />
    </div>
    <FailureNote v-if="action.failed" />
    <p v-else-if="foundNobody" class="aside" role="status">{{ words.people.nobody }}</p>
  </form>
</template>

<style scoped>
form {
  display: grid;
  gap: 8px;
}

.line {
  display: flex;
  align-items: center;
  gap: 2px;
  font-size: 14px;
}
</style>
