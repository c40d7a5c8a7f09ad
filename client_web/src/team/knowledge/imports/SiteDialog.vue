<script setup lang="ts">
import { reactive, ref } from "vue";
import FormField from "../../../components/base/FormField.vue";
import TextField from "../../../components/base/TextField.vue";
import { api } from "../../api";
import FormDialog from "../../parts/FormDialog.vue";
import { explain } from "../reasons";
import type { Job } from "../types";
import { importWords as say } from "./words";

const LIMITS = {
  depth: { min: 1, max: 1000, step: 1 },
  minutes: { min: 0.1, max: 1440, step: "any" },
  pageMegabytes: { min: 0.1, max: 100, step: "any" },
  pageSeconds: { min: 1, max: 600, step: "any" },
  delay: { min: 0, max: 600, step: "any" },
};

const { bot } = defineProps<{ bot: string }>();
const emit = defineEmits<{ added: [job: Job]; close: [] }>();

const typed = reactive({ url: "", path: "/", user: "", password: "" });
const scope = ref<"folder" | "site" | "page" | "path">("folder");
const showsMore = ref(false);
const options = reactive({
  pages: 500,
  syncHours: 24,
  depth: 10,
  minutes: 30,
  pageMegabytes: 20,
  pageSeconds: 30,
  delay: 0.1,
  obeyRobots: true,
});

function address(): string {
  const [, scheme = "https://", rest = ""] = /^(\w+:\/\/)?(.*)/.exec(typed.url.trim()) ?? [];
  const login = [typed.user, typed.password].map(encodeURIComponent).join(":");
  return scheme + (login === ":" ? "" : `${login}@`) + rest;
}

async function add(): Promise<void> {
  const reach = {
    folder: {},
    site: { within: "/" },
    page: { depth: 0 },
    path: { within: typed.path },
  }[scope.value];
  const body = { url: address(), options: { ...options, ...reach } };
  emit("added", await api.post<Job>("knowledge/sites", body, { bot }));
}
</script>

<template>
  <FormDialog
    wide
    :title="say.addSite"
    :verb="say.start"
    :act="add"
    :explain="explain"
    @close="emit('close')"
  >
    <TextField
      v-model="typed.url"
      :label="say.address"
      :help="say.addressHelp"
      inputmode="url"
      placeholder="https://example.com/help/"
      maxlength="2000"
      required
      autofocus
    />
    <FormField v-slot="field" :label="say.scope">
      <select v-bind="field" v-model="scope">
        <option v-for="(label, key) in say.scopes" :key="key" :value="key">{{ label }}</option>
      </select>
    </FormField>
    <TextField v-if="scope === 'path'" v-model="typed.path" :label="say.within" pattern="/.*" />
    <div class="columns">
      <FormField v-if="scope !== 'page'" v-slot="field" :label="say.pages">
        <input v-bind="field" v-model="options.pages" type="number" min="1" max="50000" required />
      </FormField>
      <FormField v-slot="field" :label="say.syncHours" :help="say.syncHelp">
        <input
          v-bind="field"
          v-model="options.syncHours"
          type="number"
          min="0"
          max="8784"
          step="any"
          required
        />
      </FormField>
    </div>
    <details :open="showsMore" @invalid.capture="showsMore = true">
      <summary @click.prevent="showsMore = !showsMore">{{ say.more }}</summary>
      <div class="stack">
        <div class="columns">
          <FormField
            v-for="(range, key) in LIMITS"
            :key="key"
            v-slot="field"
            :label="say.limits[key]"
          >
            <input v-bind="{ ...field, ...range }" v-model="options[key]" type="number" required />
          </FormField>
        </div>
        <label class="check">
          <input v-model="options.obeyRobots" type="checkbox" />{{ say.obeyRobots }}
        </label>
        <div class="columns">
          <TextField v-model="typed.user" :label="say.user" />
          <TextField
            v-model="typed.password"
            :label="say.password"
            :help="say.loginHelp"
            type="password"
            autocomplete="new-password"
          />
        </div>
      </div>
    </details>
  </FormDialog>
</template>

<style scoped>
.columns {
  grid-template-columns: repeat(auto-fit, minmax(min(180px, 100%), 1fr));
}

summary {
  width: fit-content;
  color: var(--accent-text);
  font-size: 14px;
  font-weight: 600;
  cursor: pointer;
}

details .stack {
  margin-top: 12px;
}
</style>
