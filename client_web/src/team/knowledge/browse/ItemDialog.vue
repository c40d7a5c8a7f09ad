<script setup lang="ts">
import { computed, reactive, shallowRef } from "vue";
import FormField from "../../../components/base/FormField.vue";
import TextField from "../../../components/base/TextField.vue";
import { HttpError } from "../../../protocol/http";
import { words } from "../../../text/words";
import { api } from "../../api";
import FormDialog from "../../parts/FormDialog.vue";
import { toast } from "../../toast";
import FaqDialog from "../FaqDialog.vue";
import FilledText from "../FilledText.vue";
import { explain } from "../reasons";
import type { Faq, Item } from "../types";
import { ADDED, knowledgeWords as say } from "../words";
import { changed } from "./changes";
import { currentOf, targetOf } from "./items";
import WordingView from "./WordingView.vue";

/** If someone else gets there first, it shows their version, and saving again replaces that. */
const { bot, item } = defineProps<{ bot: string; item: Item }>();
const emit = defineEmits<{ close: [] }>();

/** What a save would replace. Null once that is gone. */
const basis = shallowRef<Item | null>(item);
const typed = reactive({ title: item.title, text: item.text });
const isOvertaken = computed(() => basis.value?.revision !== item.revision);
let overtaking: unknown = null;

async function save(change: object, asNew: Faq): Promise<void> {
  const old = basis.value;
  try {
    if (old) await api.patch("knowledge/items", change, targetOf(bot, old));
    else await api.post("knowledge/items", asNew, { bot });
  } catch (error) {
    if (old && error instanceof HttpError && [400, 404].includes(error.status)) {
      basis.value = await currentOf(bot, old);
      if (basis.value?.revision !== old.revision) overtaking = error;
      else if (basis.value.passage !== old.passage) {
        await save(change, asNew);
        return;
      }
    }
    throw error;
  } finally {
    changed();
  }
  toast(words.value.saved);
}

const saveFaq = (entry: Faq) => save(entry, entry);
const savePassage = () => save(typed, { question: typed.title, answer: typed.text, similar: [] });

const shared = computed(() => ({
  verb: isOvertaken.value ? say.value[basis.value ? "replace" : "saveAsNew"] : undefined,
  explain: (error: HttpError) =>
    error === overtaking ? say.value[basis.value ? "stale" : "gone"] : explain(error),
  onClose: () => emit("close"),
}));
</script>

<template>
  <FaqDialog
    v-if="item.questions.length"
    v-bind="shared"
    :title="say.editFaq"
    :question="item.questions[0]"
    :answer="item.text"
    :similar="item.questions.slice(1)"
    :save="saveFaq"
  >
    <WordingView v-if="isOvertaken && basis" :label="say.staleNow" :wording="basis" />
  </FaqDialog>
  <FormDialog v-else v-bind="shared" wide :title="say.editPassage" :act="savePassage">
    <WordingView v-if="isOvertaken && basis" :label="say.staleNow" :wording="basis" />
    <TextField v-model="typed.title" :label="say.title" maxlength="2000" :required="!basis" />
    <FormField
      v-slot="field"
      :label="say.text"
      :help="item.source === ADDED ? '' : say.staysEdited"
    >
      <FilledText v-bind="field" v-model="typed.text" rows="10" autofocus />
    </FormField>
  </FormDialog>
</template>
