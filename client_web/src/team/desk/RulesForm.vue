<script setup lang="ts">
import { computed, reactive, ref } from "vue";
import FailureNote from "../../components/base/FailureNote.vue";
import FormField from "../../components/base/FormField.vue";
import { now, timeZone as ownZone } from "../../text/time";
import { locale, words } from "../../text/words";
import { api } from "../api";
import { botName, bots } from "../chosenBot";
import { useTask } from "../requests";
import { toast } from "../toast";
import { live } from "./live";
import { ruleWords as say } from "./ruleWords";
import type { Rules } from "./types";
import WeekEditor from "./WeekEditor.vue";

const TRIGGERS = { afterMisses: [0, 20], afterThumbsDown: [0, 20] } as const;
const TIMERS = {
  waitMinutes: [1, 10_080],
  idleMinutes: [1, 10_080],
  graceSeconds: [1, 3600],
} as const;
const OFFICE_HOURS = [0, 1, 2, 3, 4].map((day) => ({ day, opens: "09:00", closes: "18:00" }));

const { saved } = defineProps<{ saved: Rules }>();

const rules = reactive(structuredClone(saved));
const keepsHours = ref(saved.hours !== null);
const hours = ref(rules.hours ?? structuredClone(OFFICE_HOURS));
const zones = new Set([ownZone, saved.timeZone, "UTC", ...Intl.supportedValuesOf("timeZone")]);
const task = useTask();

const wanted = computed(() => ({ ...rules, hours: keepsHours.value ? hours.value : null }));
const stored = ref(JSON.stringify(wanted.value));
const isChanged = computed(() => JSON.stringify(wanted.value) !== stored.value);
const clockThere = computed(() => {
  const options = { weekday: "long", hour: "numeric", minute: "2-digit" } as const;
  try {
    const format = new Intl.DateTimeFormat(locale.value, { ...options, timeZone: rules.timeZone });
    return say.value.clock(format.format(now.value));
  } catch {
    return undefined; // The server knows a zone that this browser does not.
  }
});

function onKeepHours(): void {
  // UTC is only the default, and hours in it would be wrong for nearly everyone.
  if (saved.hours === null && rules.timeZone === "UTC") rules.timeZone = ownZone;
}

function toggleBot(id: string): void {
  const others = rules.excludedBots.filter((each) => each !== id);
  rules.excludedBots = rules.excludedBots.includes(id) ? others : [...others, id];
}

const save = () =>
  task.run(async () => {
    const body = JSON.stringify(wanted.value);
    await api.put("desk/rules", wanted.value);
    stored.value = body;
    toast(words.value.saved);
  });
</script>

<template>
  <form class="stack" @submit.prevent="save">
    <section class="panel">
      <div class="toolbar">
        <h2>{{ say.hours }}</h2>
        <span
          v-if="live.team && keepsHours && !isChanged"
          class="tag"
          :class="live.team.isOpen ? 'good' : 'muted'"
        >
          {{ live.team.isOpen ? say.openNow : say.closedNow }}
        </span>
      </div>
      <label class="check">
        <input v-model="keepsHours" type="radio" name="hours" :value="false" />{{ say.anyTime }}
      </label>
      <label class="check">
        <input v-model="keepsHours" type="radio" name="hours" :value="true" @change="onKeepHours" />
        {{ say.setHours }}
      </label>
      <FormField v-slot="field" class="zone" :label="say.timeZone" :help="clockThere">
        <select v-bind="field" v-model="rules.timeZone">
          <option v-for="zone in zones" :key="zone" :value="zone">
            {{ zone.replaceAll("_", " ") }}
          </option>
        </select>
      </FormField>
      <template v-if="keepsHours">
        <WeekEditor v-model="hours" />
        <p class="aside">{{ hours.length ? say.hoursHelp : say.neverOpen }}</p>
      </template>
    </section>
    <div class="columns">
      <section class="panel">
        <h2>{{ say.starts }}</h2>
        <label class="check"
          ><input v-model="rules.enabled" type="checkbox" />{{ say.enabled }}</label
        >
        <fieldset class="stack" :disabled="!rules.enabled">
          <div class="bots" role="group" :aria-label="say.bots">
            <h3>{{ say.bots }}</h3>
            <label v-for="{ id } in bots" :key="id" class="check">
              <input
                type="checkbox"
                :checked="!rules.excludedBots.includes(id)"
                @change="toggleBot(id)"
              />
              {{ botName(id) }}
            </label>
          </div>
          <FormField
            v-for="([min, max], key) in TRIGGERS"
            v-slot="field"
            :key="key"
            :label="say[key].label"
            :help="say[key].help"
          >
            <input
              v-bind="field"
              v-model="rules[key]"
              type="number"
              required
              :min="min"
              :max="max"
            />
          </FormField>
        </fieldset>
      </section>
      <section class="panel">
        <h2>{{ say.timers }}</h2>
        <FormField
          v-for="([min, max], key) in TIMERS"
          v-slot="field"
          :key="key"
          :label="say[key].label"
          :help="say[key].help"
        >
          <input v-bind="field" v-model="rules[key]" type="number" required :min="min" :max="max" />
        </FormField>
      </section>
    </div>
    <FailureNote v-if="task.problem">{{ task.problem }}</FailureNote>
    <div class="buttons save">
      <span class="aside" role="status">{{ isChanged ? say.unsaved : "" }}</span>
      <button class="button" :aria-busy="task.busy">{{ words.save }}</button>
    </div>
  </form>
</template>

<style scoped>
.zone {
  max-width: 360px;
}

.bots {
  display: grid;
  gap: 8px;
}

h3 {
  font-size: 13px;
}

[type="number"] {
  width: 120px;
}

.save {
  position: sticky;
  bottom: 0;
  padding: 10px 0;
  background: var(--surface);
}
</style>
