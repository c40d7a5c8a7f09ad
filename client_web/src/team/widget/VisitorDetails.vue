<script setup lang="ts">
import { computed } from "vue";
import { webAddress } from "../../protocol/media";
import { words } from "../../text/words";
import { api } from "../api";
import { problemOf, useLoad } from "../requests";
import type { Visitor } from "./types";
import { widgetWords } from "./words";

/** What the host site said of a customer, if anything. A new `stamp` loads it again. */
const { bot, customer, stamp } = defineProps<{ bot: string; customer: string; stamp?: unknown }>();

const loaded = useLoad(
  () =>
    api.get<{ visitor: Visitor | null }>(`widgets/${bot}/visitors/${encodeURIComponent(customer)}`),
  [() => bot, () => customer, () => stamp],
);
const own = computed(() => widgetWords.value.visitor);

type Fact = [label: string, value: string | undefined, link?: string];

const groups = computed(() => {
  if (!loaded.data?.visitor) return [];
  const { verified, unverified } = loaded.data.visitor;
  const page = webAddress(unverified.page);
  const facts: Record<"verified" | "unverified", Fact[]> = {
    verified: [[own.value.name, verified?.name], ...Object.entries(verified?.fields ?? {})],
    unverified: [
      [own.value.name, unverified.name === verified?.name ? "" : unverified.name],
      [own.value.page, unverified.title || page?.href, page?.href],
    ],
  };
  return (["verified", "unverified"] as const)
    .map((kind) => ({ kind, facts: facts[kind].filter(([, value]) => value) }))
    .filter((group) => group.facts.length);
});
</script>

<template>
  <p v-if="loaded.error" class="aside" role="alert">
    {{ problemOf(loaded.error) }}
    <button class="link-button" @click="loaded.reload()">{{ words.tryAgain }}</button>
  </p>
  <section v-else-if="groups.length" class="visitor" :aria-label="own.title">
    <h3>{{ own.title }}</h3>
    <div v-for="{ kind, facts } in groups" :key="kind" role="group" :aria-label="own[kind]">
      <span class="tag" :class="kind === 'verified' ? 'good' : 'muted'" :title="own[`${kind}Help`]">
        {{ own[kind] }}
      </span>
      <dl class="facts">
        <template v-for="([label, value, link], index) in facts" :key="index">
          <dt dir="auto">{{ label }}</dt>
          <dd v-if="link">
            <a :href="link" :title="link" target="_blank" rel="noopener noreferrer">{{ value }}</a>
            <!-- The title could pass the link off as another site's. -->
            <span class="host">{{ webAddress(link)?.host }}</span>
          </dd>
          <dd v-else dir="auto">{{ value }}</dd>
        </template>
      </dl>
    </div>
  </section>
</template>

<style scoped>
.visitor {
  display: grid;
  grid-template-columns: minmax(0, 1fr);
  gap: 8px;
}

dl.facts {
  margin-top: 6px;
}

.host {
  display: block;
  color: var(--text-muted);
  font-size: 12px;
}
</style>
