<script setup lang="ts">
import { computed, reactive } from "vue";
import FormField from "../../components/base/FormField.vue";
import TextField from "../../components/base/TextField.vue";
import type { HttpError } from "../../protocol/http";
import { language } from "../../stores/preferences";
import { api } from "../api";
import FormDialog from "../parts/FormDialog.vue";
import { teamWords } from "../words";
import { FORMATS, SUBJECTS, type Webhook } from "./types";
import { hookWords as say } from "./words";

/** Adds one, unless it is given one to change. */
const { hook } = defineProps<{ hook?: Webhook }>();
const emit = defineEmits<{ close: []; saved: [id: string, secret: string | null] }>();

const form = reactive({
  format: hook?.format ?? "json",
  name: hook?.name ?? "",
  url: "",
  secret: "",
  events: [...(hook?.events ?? SUBJECTS)],
  language: hook?.language ?? language.value,
});
const takesSecret = computed(() => form.format === "dingtalk" || form.format === "feishu");

async function save(): Promise<void> {
  const body = {
    name: form.name,
    url: form.url || undefined,
    secret: (takesSecret.value && form.secret) || undefined,
    ...(form.format === "json" ? { events: form.events } : { language: form.language }),
  };
  const saved = await (hook
    ? api.patch<{ id: string; secret?: null }>(`webhooks/${hook.id}`, body)
    : api.post<{ id: string; secret: string | null }>("webhooks", {
        ...body,
        format: form.format,
      }));
  emit("saved", saved.id, saved.secret ?? null);
}

function explain({ message }: HttpError): string | undefined {
  if (message.includes("PRIVATE_NETWORKS")) return say.value.privateUrl;
  if (message.includes("http://")) return say.value.badUrl;
  return message.startsWith("There can be") ? say.value.tooMany : undefined;
}
</script>

<template>
  <FormDialog
    :title="hook ? say.edit : say.add"
    :verb="hook ? undefined : teamWords.add"
    :act="save"
    :explain="explain"
    @close="emit('close')"
  >
    <FormField v-if="!hook" v-slot="field" :label="say.format">
      <select v-bind="field" v-model="form.format" autofocus>
        <option v-for="each in FORMATS" :key="each" :value="each">{{ say.formats[each] }}</option>
      </select>
    </FormField>
    <TextField v-model="form.name" :label="say.name" required maxlength="64" pattern=".*\S.*" />
    <TextField
      v-model.trim="form.url"
      type="url"
      maxlength="2000"
      placeholder="https://"
      :label="say.url"
      :required="!hook"
      :help="hook ? say.keepUrl(hook.shownUrl) : say.urlHelp[form.format]"
    />
    <fieldset v-if="form.format === 'json'">
      <legend>{{ say.events }}</legend>
      <label v-for="each in SUBJECTS" :key="each" class="check">
        <input v-model="form.events" type="checkbox" :value="each" :required="!form.events[0]" />
        {{ say.subjects[each] }}
      </label>
      <p class="aside">{{ say.eventsHelp }}</p>
    </fieldset>
    <template v-else>
      <TextField
        v-if="takesSecret"
        v-model="form.secret"
        maxlength="200"
        :label="say.groupSecret"
        :help="hook?.isSigned ? say.keepSecret : say.groupSecretHelp"
      />
      <FormField v-slot="field" :label="say.language">
        <select v-bind="field" v-model="form.language">
          <option value="zh" lang="zh">中文</option>
          <option value="en" lang="en">English</option>
        </select>
      </FormField>
    </template>
  </FormDialog>
</template>

<style scoped>
fieldset {
  display: grid;
  gap: 8px;
}

legend {
  margin-bottom: 8px;
}
</style>
