<script setup lang="ts">
import { computed, ref } from "vue";
import FailureNote from "../../components/base/FailureNote.vue";
import FormField from "../../components/base/FormField.vue";
import { words } from "../../text/words";
import CopyField from "../parts/CopyField.vue";
import { useTask } from "../requests";
import { toast } from "../toast";
import { scriptTag, type Widget } from "./widget";
import type { WidgetView } from "./types";
import { widgetWords as own } from "./words";

const MAX_SITES = 20;

/** The sites that may show the widget, and the tag to paste into them. */
const { view, change } = defineProps<{ view: WidgetView; change: Widget["change"] }>();

const typed = ref(view.settings.origins.join("\n"));
const origins = computed(() => typed.value.split(/[\s,;，；、]+/).filter(Boolean));
const task = useTask(({ status, message }) => {
  if (origins.value.length > MAX_SITES) return own.value.tooManySites(MAX_SITES);
  const bad = status === 400 && origins.value.find((text) => message.includes(`'${text}'`));
  return bad ? own.value.badSite(bad) : undefined;
});

const cautions = computed(() => {
  const { noSites, anySite, localAddress, unpublished, noGuests } = own.value;
  return [
    !view.settings.origins.length && noSites,
    view.settings.origins.includes("*") && anySite,
    /^(localhost|127\.|\[::1])/.test(new URL(view.script).hostname) && localAddress,
    view.guests ? !view.published && unpublished : noGuests,
  ].filter((text) => text !== false);
});

async function save(): Promise<void> {
  typed.value = (await change({ origins: origins.value })).settings.origins.join("\n");
  toast(words.value.saved);
}

/** Saves what was typed, if anything. Resolves to whether nothing is left unsaved. */
const commit = async () => typed.value === view.settings.origins.join("\n") || task.run(save);
defineExpose({ commit });
</script>

<template>
  <div class="stack">
    <form class="stack" @submit.prevent="task.run(save)">
      <FormField v-slot="field" :label="own.sites" :help="own.sitesHelp">
        <textarea
          v-model="typed"
          v-bind="field"
          rows="3"
          placeholder="https://shop.example"
          autocapitalize="off"
          spellcheck="false"
        />
      </FormField>
      <FailureNote v-if="task.problem">{{ task.problem }}</FailureNote>
      <div class="toolbar">
        <button class="button small" :aria-busy="task.busy">{{ own.saveSites }}</button>
      </div>
    </form>
    <p v-for="text in cautions" :key="text" class="caution">{{ text }}</p>
    <p class="aside">{{ own.snippetHelp }}</p>
    <CopyField :label="own.snippet" :text="scriptTag(view)" />
  </div>
</template>
