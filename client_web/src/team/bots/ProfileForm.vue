<script setup lang="ts">
import { useEventListener } from "@vueuse/core";
import { computed, onBeforeUnmount, reactive, shallowRef } from "vue";
import FailureNote from "../../components/base/FailureNote.vue";
import { words } from "../../text/words";
import { useTask } from "../requests";
import { toast } from "../toast";
import {
  changeOf,
  differing,
  formOf,
  LANGUAGES,
  unsaved,
  type BotView,
  type Field,
} from "./profile";
import ProfileField from "./ProfileField.vue";
import { botWords as say } from "./words";

const TEXTS = [
  { field: "greeting", rows: 2, maxlength: 2000 },
  { field: "suggestions", rows: 4, maxlength: undefined },
  { field: "fallback", rows: 2, maxlength: 2000 },
] as const;

const { bot, defaults, change } = defineProps<{
  bot: BotView;
  defaults: BotView;
  change: (fields: object) => Promise<BotView>;
}>();

const saved = shallowRef(formOf(bot));
const form = reactive({ ...formOf(bot), ...unsaved.get(bot.id) });
const changed = computed(() => differing(form, saved.value));
const own = computed(() => differing(form, formOf(defaults)));
const task = useTask(({ message }) =>
  message.includes("suggest") ? say.value.tooManySuggestions : undefined,
);

const valuesOf = (fields: Field[], from = form) =>
  Object.fromEntries(fields.map((field) => [field, from[field]]));

const setting = (field: Field) => ({
  field,
  isOwn: own.value.includes(field),
  onReset: () => Object.assign(form, valuesOf([field], formOf(defaults))),
});

function discard(): void {
  saved.value = formOf(bot);
  Object.assign(form, formOf(bot));
  task.problem = "";
}

const save = () =>
  task.run(async () => {
    const sent = JSON.parse(JSON.stringify(form)) as typeof form;
    const now = await change(changeOf(sent, changed.value, formOf(defaults)));
    const typedMeanwhile = valuesOf(differing(form, sent));
    saved.value = formOf(now);
    Object.assign(form, formOf(now), typedMeanwhile);
    toast(words.value.saved);
  });

useEventListener("beforeunload", (event) => {
  if (changed.value.length) event.preventDefault();
});
onBeforeUnmount(() => unsaved.set(bot.id, valuesOf(changed.value)));
</script>

<template>
  <form class="stack" @submit.prevent="save">
    <section class="panel">
      <h2>{{ say.groups.customers }}</h2>
      <ProfileField v-slot="control" v-bind="setting('name')">
        <div class="pair">
          <label v-for="each in LANGUAGES" :key="each">
            <span>{{ say.languages[each] }}</span>
            <input
              v-bind="control"
              :id="each === 'en' ? control.id : undefined"
              v-model="form.name[each]"
              maxlength="64"
              :aria-label="`${say.labels.name}, ${say.languages[each]}`"
            />
          </label>
        </div>
      </ProfileField>
      <ProfileField
        v-for="{ field, ...size } in TEXTS"
        :key="field"
        v-slot="control"
        v-bind="setting(field)"
      >
        <div class="pair">
          <label v-for="each in LANGUAGES" :key="each">
            <span>{{ say.languages[each] }}</span>
            <textarea
              v-bind="{ ...control, ...size }"
              :id="each === 'en' ? control.id : undefined"
              v-model="form[field][each]"
              :aria-label="`${say.labels[field]}, ${say.languages[each]}`"
            />
          </label>
        </div>
      </ProfileField>
    </section>

    <section class="panel">
      <h2>{{ say.groups.answers }}</h2>
      <ProfileField v-slot="control" v-bind="setting('subject')">
        <textarea v-bind="control" v-model="form.subject" rows="2" maxlength="2000" dir="auto" />
      </ProfileField>
      <ProfileField v-slot="control" v-bind="setting('persona')">
        <textarea v-bind="control" v-model="form.persona" rows="3" maxlength="8000" dir="auto" />
      </ProfileField>
      <div class="pair apart">
        <ProfileField v-slot="control" v-bind="setting('language')">
          <select v-bind="control" v-model="form.language">
            <option value="auto">{{ say.follows }}</option>
            <option v-for="each in LANGUAGES" :key="each" :value="each">
              {{ say.languages[each] }}
            </option>
          </select>
        </ProfileField>
        <ProfileField v-slot="control" v-bind="setting('model')">
          <input
            v-bind="control"
            v-model.trim="form.model"
            maxlength="200"
            pattern="\s*\S*\s*"
            spellcheck="false"
          />
        </ProfileField>
        <ProfileField
          v-for="field in ['offTopic', 'guestOffTopic'] as const"
          :key="field"
          v-slot="control"
          v-bind="setting(field)"
        >
          <select v-bind="control" v-model="form[field]">
            <option v-for="(label, key) in say.policies" :key="key" :value="key">
              {{ label }}
            </option>
          </select>
        </ProfileField>
      </div>
      <ProfileField v-slot="control" v-bind="setting('sequential')">
        <select v-bind="control" v-model="form.sequential">
          <option :value="false">{{ say.checks.unsure }}</option>
          <option :value="true">{{ say.checks.always }}</option>
        </select>
      </ProfileField>
    </section>

    <div v-if="changed.length" class="panel saving">
      <FailureNote v-if="task.problem">{{ task.problem }}</FailureNote>
      <div class="buttons">
        <span class="aside" role="status">{{ say.unsaved }}</span>
        <button type="button" class="button quiet small" @click="discard">{{ say.discard }}</button>
        <button class="button small" :aria-busy="task.busy">{{ words.save }}</button>
      </div>
    </div>
  </form>
</template>

<style scoped>
.panel {
  gap: 16px;
}

.pair {
  display: grid;
  grid-template-columns: repeat(auto-fit, minmax(min(240px, 100%), 1fr));
  gap: 6px 12px;
}

.pair.apart {
  row-gap: 16px;
}

.pair span {
  color: var(--text-muted);
  font-size: 12px;
}

.saving {
  position: sticky;
  bottom: 12px;
  gap: 8px;
  padding: 10px 14px;
  border-color: var(--line-strong);
  box-shadow: var(--shadow);
}

.saving .aside {
  margin-inline-end: auto;
}

/* The keyboard's focus must not land behind the bar. */
.field {
  scroll-margin-bottom: 90px;
}
</style>
