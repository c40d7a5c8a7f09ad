<script setup lang="ts">
import MarkdownText from "../../components/messages/MarkdownText.vue";
import { statusOf } from "../../protocol/http";
import { momentLabel } from "../../text/time";
import { api } from "../api";
import { botName } from "../chosenBot";
import { duration, figure, NONE } from "../figures";
import { shownName } from "../names";
import EmptyState from "../parts/EmptyState.vue";
import LoadState from "../parts/LoadState.vue";
import { useLoad } from "../requests";
import PathTag from "./PathTag.vue";
import TracedPassage from "./TracedPassage.vue";
import { turnWords } from "./turnWords";
import type { Trace } from "./types";

/** The slot gets the trace, and stands beside who asked it. */
const { id } = defineProps<{ id: string }>();
const loaded = useLoad(() => api.get<Trace>(`turns/${encodeURIComponent(id)}`), [() => id]);

function figuresOf(trace: Trace): [string, string][] {
  const named = turnWords.value;
  return [
    [named.outcome, named.states[trace.state] ?? trace.state],
    [named.route, named.routes[trace.route] ?? NONE],
    [named.firstText, duration(trace.firstTextMs)],
    [named.total, duration(trace.totalMs)],
    [named.waited, duration(trace.waitedMs)],
    [named.calls, figure(trace.calls)],
    [named.tokensInOut, `${figure(trace.inputTokens)} / ${figure(trace.outputTokens)}`],
  ];
}
</script>

<template>
  <EmptyState v-if="statusOf(loaded.error) === 404" icon="search" :title="turnWords.noSuchTurn" />
  <LoadState v-else v-slot="{ data: trace }" :loaded="loaded">
    <div class="trace stack">
      <div class="toolbar aside">
        <span class="who">
          {{ trace.customer ? shownName(trace.customerName ?? trace.customer) : turnWords.inGroup }}
          → {{ botName(trace.bot) }} · {{ momentLabel(trace.askedAt) }}
        </span>
        <slot :trace="trace" />
      </div>
      <p v-if="!trace.customer" class="said aside">{{ turnWords.inGroupHelp }}</p>
      <template v-else>
        <section>
          <h3>{{ turnWords.question }}</h3>
          <p v-if="trace.question" class="said question" dir="auto">{{ trace.question }}</p>
          <p v-else class="said aside">
            {{ trace.question === null ? turnWords.recalled : turnWords.noText }}
          </p>
        </section>
        <section>
          <h3>{{ turnWords.answer }}</h3>
          <MarkdownText v-if="trace.answer" class="said" :source="trace.answer" />
          <p v-else class="said aside">{{ turnWords.noAnswer }}</p>
        </section>
      </template>
      <section>
        <h3>{{ turnWords.path }}</h3>
        <p v-if="trace.path" class="why">
          <PathTag :path="trace.path" /> {{ turnWords.why[trace.path] }}
        </p>
        <p v-else class="aside">{{ turnWords.noTrace }}</p>
        <dl>
          <div v-for="[name, value] in figuresOf(trace)" :key="name">
            <dt class="aside">{{ name }}</dt>
            <dd>{{ value }}</dd>
          </div>
        </dl>
      </section>
      <section v-if="trace.path">
        <h3>{{ turnWords.passages }}</h3>
        <TracedPassage v-for="(passage, at) in trace.passages" :key="at" :passage="passage" />
        <p v-if="!trace.passages.length" class="aside">{{ turnWords.noPassages }}</p>
      </section>
    </div>
  </LoadState>
</template>

<style scoped>
.trace {
  gap: 18px;
  overflow-wrap: anywhere;
}

.who {
  flex: 1 1 200px;
}

section {
  display: grid;
  grid-template-columns: minmax(0, 1fr);
  gap: 8px;
}

.said {
  padding: 10px 14px;
  border-radius: 12px;
  background: var(--bubble);
}

.question {
  white-space: pre-wrap;
}

.why {
  font-size: 14px;
}

dl {
  display: grid;
  grid-template-columns: repeat(auto-fit, minmax(126px, 1fr));
  gap: 10px 8px;
  margin: 0;
  padding: 12px 14px;
  border: 1px solid var(--line);
  border-radius: 10px;
}

dd {
  margin: 0;
  font-variant-numeric: tabular-nums;
  font-weight: 600;
}
</style>
