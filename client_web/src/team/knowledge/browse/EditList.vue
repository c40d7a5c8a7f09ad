<script setup lang="ts">
import { computed, ref, shallowRef } from "vue";
import FailureNote from "../../../components/base/FailureNote.vue";
import SegmentedSwitch from "../../../components/base/SegmentedSwitch.vue";
import { words } from "../../../text/words";
import { api } from "../../api";
import { figure } from "../../figures";
import EmptyState from "../../parts/EmptyState.vue";
import FormDialog from "../../parts/FormDialog.vue";
import LoadState from "../../parts/LoadState.vue";
import PageSteps from "../../parts/PageSteps.vue";
import { useTask } from "../../requests";
import { toast } from "../../toast";
import type { Wording } from "../types";
import { knowledgeWords as say, sourceName } from "../words";
import { changed, useKnowledgePage } from "./changes";
import WordingView from "./WordingView.vue";

interface Edit {
  edit: string;
  source: string;
  conflict: "" | "changed" | "vanished";
  mine: Wording | null;
  file: Wording | null;
}
type Which = "conflicts" | "edits";

const { bot, conflicts } = defineProps<{ bot: string; conflicts: number }>();
const which = ref<Which>(conflicts ? "conflicts" : "edits");
const choices = computed(() => [
  { key: "conflicts" as const, label: `${say.value.conflicts} (${figure(conflicts)})` },
  { key: "edits" as const, label: say.value.allEdits },
]);
const { loaded, offset, limit } = useKnowledgePage(
  10,
  async (page) => {
    const list = which.value;
    type Reply = Record<Which, Edit[]> & { total: number };
    const reply = await api.get<Reply>(`knowledge/${list}`, { bot, ...page });
    return { edits: reply[list], total: reply.total };
  },
  [which],
);
const undone = shallowRef<Edit | null>(null);
const task = useTask();
const undoVerb = ({ conflict }: Edit) => say.value[conflict ? "useFile" : "undo"];

async function keep({ edit }: Edit, version: "mine" | "file"): Promise<void> {
  await api.post(`knowledge/edits/${edit}/resolve`, { keep: version }, { bot }).finally(changed);
  toast(words.value.saved);
}
</script>

<template>
  <SegmentedSwitch v-model="which" class="which" :options="choices" />
  <FailureNote v-if="task.problem">{{ task.problem }}</FailureNote>
  <LoadState v-slot="{ data }" :loaded="loaded">
    <div v-for="edit in data.edits" :key="edit.edit" class="panel">
      <div class="toolbar">
        <strong>{{ sourceName(edit.source) }}</strong>
        <span v-if="edit.conflict" class="tag warning">{{ say.conflict[edit.conflict] }}</span>
      </div>
      <div class="columns">
        <WordingView :label="say.mine" :wording="edit.mine">{{ say.youDeleted }}</WordingView>
        <WordingView :label="say.theirs" :wording="edit.file">{{ say.notInFile }}</WordingView>
      </div>
      <div class="buttons">
        <button
          v-if="edit.conflict"
          class="button small"
          @click="task.run(() => keep(edit, 'mine'))"
        >
          {{ say.keepMine }}
        </button>
        <button class="button plain small" @click="undone = edit">{{ undoVerb(edit) }}</button>
      </div>
    </div>
    <EmptyState
      v-if="!data.total"
      icon="check"
      :title="which === 'edits' ? say.noEdits : say.noConflicts"
    >
      {{ say.noEditsHint }}
    </EmptyState>
    <PageSteps v-model="offset" :total="data.total" :limit="limit" />
  </LoadState>
  <FormDialog
    v-if="undone"
    :title="undoVerb(undone)"
    :verb="undoVerb(undone)"
    :act="keep.bind(null, undone, 'file')"
    @close="undone = null"
  >
    <p>{{ say.undoWarning }}</p>
  </FormDialog>
</template>

<style scoped>
.which {
  max-width: 320px;
}
</style>
