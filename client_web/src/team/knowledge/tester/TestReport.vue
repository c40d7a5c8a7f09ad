<script setup lang="ts">
import { ref, shallowRef } from "vue";
import FailureNote from "../../../components/base/FailureNote.vue";
import { HttpError } from "../../../protocol/http";
import { api } from "../../api";
import { percent } from "../../figures";
import FormDialog from "../../parts/FormDialog.vue";
import LoadState from "../../parts/LoadState.vue";
import { useLoad, useTask } from "../../requests";
import { toast } from "../../toast";
import ClampedText from "../ClampedText.vue";
import EntryPicker from "../EntryPicker.vue";
import FaqDialog from "../FaqDialog.vue";
import { readable } from "../format";
import GraphPath from "../GraphPath.vue";
import { explain } from "../reasons";
import type { Faq, Passage } from "../types";
import { knowledgeWords } from "../words";
import ResultRow from "./ResultRow.vue";
import type { SearchTest } from "./types";
import { testerWords as say } from "./words";

const TONES: Partial<Record<SearchTest["path"], string>> = {
  faq: "good",
  quoted: "good",
  confident: "good",
  fallback: "bad",
  blocked: "bad",
};

const { bot, asked } = defineProps<{
  bot: string;
  asked: { question: string; earlier: string[] };
}>();
const loaded = useLoad(() => api.post<SearchTest>("knowledge/test", asked, { bot }), [() => asked]);
const task = useTask();
const dialog = ref<"pick" | "write" | null>(null);
const picked = shallowRef<Passage | null>(null);

async function confirm(entry: Passage | null): Promise<void> {
  if (!entry) throw new HttpError(400, say.value.pickFirst);
  await api.post("examples", { bot, examples: [{ query: asked.question, relevant: [entry.id] }] });
  toast(say.value.confirmed);
  await loaded.reload();
}

async function write(entry: Faq): Promise<void> {
  await api.post("knowledge/items", entry, { bot });
  toast(knowledgeWords.value.faqAdded);
  await loaded.reload();
}
</script>

<template>
  <LoadState v-slot="{ data }" :loaded="loaded">
    <dl class="panel" aria-live="polite" :aria-busy="loaded.busy">
      <div class="outcome" :class="TONES[data.path]">
        <dt>{{ say.outcome }}</dt>
        <dd>{{ say.paths[data.path] }}</dd>
      </div>
      <div>
        <dt>{{ say.confidence }}</dt>
        <dd>{{ percent(data.confidence) }}</dd>
      </div>
      <div>
        <dt>{{ say.method }}</dt>
        <dd>{{ say.methods[data.method] }}</dd>
      </div>
    </dl>

    <section class="panel">
      <h2>{{ say.results }}</h2>
      <FailureNote v-if="task.problem">{{ task.problem }}</FailureNote>
      <ol v-if="data.results.length" class="rows">
        <ResultRow
          v-for="(result, at) in data.results"
          :key="`${at} ${result.id}`"
          :result="result"
          :may-confirm="!asked.earlier.length"
          @confirm="task.run(() => confirm(result))"
        />
      </ol>
      <p v-else class="aside">{{ say.nothing }}</p>
      <p v-if="asked.earlier.length" class="aside">{{ say.noConfirming }}</p>
      <div v-else class="toolbar">
        <span class="aside">{{ say.notListed }}</span>
        <button class="button plain small" @click="dialog = 'pick'">{{ say.pick }}</button>
        <button class="button plain small" @click="dialog = 'write'">{{ say.write }}</button>
      </div>
    </section>

    <section v-if="data.results.length" class="panel">
      <div>
        <h2>{{ say.related }}</h2>
        <p class="aside">{{ data.related.length ? say.relatedAbout : say.noRelated }}</p>
      </div>
      <div v-for="(passage, at) in data.related" :key="at" class="related">
        <GraphPath :via="passage.via ?? []" />
        <ClampedText :text="passage.text" />
        <p class="aside">
          {{ say.pathScore(passage.score.toFixed(2)) }} · {{ readable(passage.id) }}
        </p>
      </div>
    </section>
  </LoadState>

  <FormDialog
    v-if="dialog === 'pick'"
    wide
    :title="say.pick"
    :verb="say.pickVerb"
    :act="() => confirm(picked)"
    :explain="({ message }) => (picked ? undefined : message)"
    @close="dialog = null"
  >
    <strong dir="auto">{{ asked.question }}</strong>
    <EntryPicker v-model="picked" :bot="bot" />
  </FormDialog>
  <FaqDialog
    v-if="dialog === 'write'"
    :question="asked.question"
    :save="write"
    :explain="explain"
    @close="dialog = null"
  />
</template>

<style scoped>
dl.panel {
  display: flex;
  flex-wrap: wrap;
  gap: 12px 36px;
  margin: 0;
}

.outcome {
  flex: 1 1 300px;
  padding-inline-start: 12px;
  border-inline-start: 4px solid var(--warning);
}

.outcome.good {
  border-color: var(--good);
}

.outcome.bad {
  border-color: var(--danger);
}

dt {
  color: var(--text-muted);
  font-size: 13px;
}

dd {
  margin: 0;
  font-size: 17px;
  font-weight: 600;
}

ol.rows {
  gap: 0;
}

.related {
  display: grid;
  grid-template-columns: minmax(0, 1fr);
  gap: 8px;
  padding-top: 14px;
  border-top: 1px solid var(--line);
}
</style>
