<script setup lang="ts">
import { computed, ref, watch } from "vue";
import AppIcon from "../../components/base/AppIcon.vue";
import FormField from "../../components/base/FormField.vue";
import IconButton from "../../components/base/IconButton.vue";
import type { HttpError } from "../../protocol/http";
import { words } from "../../text/words";
import { api } from "../api";
import ActionsHeading from "../parts/ActionsHeading.vue";
import DataTable from "../parts/DataTable.vue";
import EmptyState from "../parts/EmptyState.vue";
import FormDialog from "../parts/FormDialog.vue";
import LoadState from "../parts/LoadState.vue";
import PageSteps from "../parts/PageSteps.vue";
import ScreenFrame from "../parts/ScreenFrame.vue";
import SearchBox from "../parts/SearchBox.vue";
import { useLoad } from "../requests";
import { screenTitle } from "../router";
import { toast } from "../toast";
import { teamWords } from "../words";
import { loadReplies, matching } from "./canned";
import type { CannedReply } from "./types";
import { deskWords } from "./words";

const PAGE_SIZE = 50;

const say = computed(() => deskWords.value.canned);
const loaded = useLoad(loadReplies);
const query = ref("");
const offset = ref(0);
/** A new one has no id. */
const editing = ref<CannedReply | null>(null);
const removing = ref<CannedReply | null>(null);
const found = computed(() => matching(loaded.data ?? [], query.value.replace(/^\//, "")));
watch(query, () => (offset.value = 0));

const add = () => (editing.value = { id: "", shortcut: "", text: "" });

async function save({ id, ...body }: CannedReply): Promise<void> {
  await (id ? api.put(`desk/replies/${id}`, body) : api.post("desk/replies", body));
  await loaded.reload();
  toast(words.value.saved);
}

async function remove({ id }: CannedReply): Promise<void> {
  await api.delete(`desk/replies/${id}`).finally(loaded.reload);
  if (offset.value >= found.value.length) offset.value = 0;
}

const explain = ({ status }: HttpError) => ({ 409: say.value.taken, 404: say.value.gone })[status];
</script>

<template>
  <ScreenFrame :lead="say.lead">
    <template #actions>
      <SearchBox v-if="loaded.data?.length" v-model="query" :label="teamWords.search" />
      <button class="button small" @click="add">
        <AppIcon name="plus" :size="16" />{{ say.add }}
      </button>
    </template>
    <LoadState v-slot="{ data }" :loaded="loaded">
      <DataTable v-if="found.length" :label="screenTitle">
        <thead>
          <tr>
            <th>{{ say.shortcut }}</th>
            <th>{{ say.text }}</th>
            <ActionsHeading />
          </tr>
        </thead>
        <tbody>
          <tr v-for="reply in found.slice(offset, offset + PAGE_SIZE)" :key="reply.id">
            <th class="fit" scope="row">/{{ reply.shortcut }}</th>
            <td class="text">
              <p class="words clamped" dir="auto">{{ reply.text }}</p>
            </td>
            <td class="fit">
              <div class="buttons">
                <IconButton
                  icon="edit"
                  :label="`${teamWords.edit} /${reply.shortcut}`"
                  @click="editing = { ...reply }"
                />
                <IconButton
                  icon="trash"
                  :label="`${teamWords.remove} /${reply.shortcut}`"
                  @click="removing = reply"
                />
              </div>
            </td>
          </tr>
        </tbody>
      </DataTable>
      <EmptyState v-else-if="data.length" icon="search" :title="say.noMatch" />
      <EmptyState v-else icon="bolt" :title="say.none">{{ say.noneHelp }}</EmptyState>
      <PageSteps v-model="offset" :total="found.length" :limit="PAGE_SIZE" />
    </LoadState>
    <FormDialog
      v-if="editing"
      wide
      :title="editing.id ? say.edit : say.add"
      :act="save.bind(null, editing)"
      :explain="explain"
      @close="editing = null"
    >
      <FormField v-slot="field" :label="say.shortcut" :help="say.shortcutHelp">
        <input
          v-bind="field"
          v-model.trim="editing.shortcut"
          required
          autofocus
          maxlength="40"
          pattern="\s*\/?[^\s\/]\S*\s*"
          autocapitalize="off"
        />
      </FormField>
      <FormField v-slot="field" :label="say.text" :help="say.textHelp">
        <textarea
          v-bind="field"
          v-model.trim="editing.text"
          required
          rows="6"
          maxlength="4000"
          dir="auto"
        />
      </FormField>
    </FormDialog>
    <FormDialog
      v-if="removing"
      danger
      :title="teamWords.remove"
      :verb="teamWords.remove"
      :act="remove.bind(null, removing)"
      :explain="explain"
      @close="removing = null"
    >
      <p>{{ say.removeQuestion(removing.shortcut) }}</p>
    </FormDialog>
  </ScreenFrame>
</template>

<style scoped>
.words {
  white-space: pre-line;
}

.buttons {
  gap: 0;
}
</style>
