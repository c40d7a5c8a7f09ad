<script setup lang="ts">
import { ref } from "vue";
import { useRouter } from "vue-router";
import FailureNote from "../../components/base/FailureNote.vue";
import { api } from "../api";
import { figure } from "../figures";
import FormDialog from "../parts/FormDialog.vue";
import { useTask } from "../requests";
import { toast } from "../toast";
import { teamWords } from "../words";
import DeliveryLog from "./DeliveryLog.vue";
import HookDialog from "./HookDialog.vue";
import HookHealth from "./HookHealth.vue";
import HookSummary from "./HookSummary.vue";
import { resultOf } from "./results";
import type { Delivery, Webhook } from "./types";
import { hookWords as say } from "./words";

const { hook } = defineProps<{ hook: Webhook }>();
const emit = defineEmits<{ changed: []; secret: [secret: string] }>();
const router = useRouter();
const dialog = ref<"edit" | "renew" | "remove" | null>(null);
const testing = useTask();
const switching = useTask();
const path = `webhooks/${hook.id}`;

async function sendTest(): Promise<void> {
  await testing.run(async () => {
    const tried = await api.post<Delivery>(`${path}/test`);
    if (tried.problem) testing.problem = say.value.testFailed(resultOf(tried));
    else toast(say.value.testArrived);
    emit("changed");
  });
}

async function toggle(): Promise<void> {
  if (await switching.run(() => api.patch(path, { isOn: !hook.isOn }))) emit("changed");
}

async function renew(): Promise<void> {
  emit("secret", (await api.post<{ secret: string }>(`${path}/secret`)).secret);
}

async function remove(): Promise<void> {
  await api.delete(path);
  toast(say.value.removed);
  emit("changed");
  await router.replace("/webhooks");
}
</script>

<template>
  <section class="panel">
    <div class="toolbar">
      <h2>{{ hook.name }}</h2>
      <HookHealth :hook="hook" />
    </div>
    <HookSummary :hook="hook" />
    <p v-if="!hook.isOn">{{ say.pausedNote }}</p>
    <p v-if="hook.dropped">{{ say.dropped(figure(hook.dropped)) }}</p>
    <div class="toolbar">
      <button class="button small" :aria-busy="testing.busy" @click="sendTest">
        {{ say.test }}
      </button>
      <button class="button plain small" @click="dialog = 'edit'">{{ teamWords.edit }}</button>
      <button class="button plain small" :aria-busy="switching.busy" @click="toggle">
        {{ hook.isOn ? say.pause : say.resume }}
      </button>
      <button v-if="hook.format === 'json'" class="button plain small" @click="dialog = 'renew'">
        {{ say.renew }}
      </button>
      <button class="button plain small" @click="dialog = 'remove'">{{ teamWords.remove }}</button>
    </div>
    <FailureNote v-if="testing.problem || switching.problem">
      {{ switching.problem || testing.problem }}
    </FailureNote>
  </section>
  <DeliveryLog :hook="hook" />

  <HookDialog
    v-if="dialog === 'edit'"
    :hook="hook"
    @saved="((testing.problem = ''), emit('changed'))"
    @close="dialog = null"
  />
  <FormDialog
    v-else-if="dialog === 'renew'"
    :title="say.renew"
    :verb="say.renew"
    :act="renew"
    @close="dialog = null"
  >
    <p>{{ say.renewQuestion }}</p>
  </FormDialog>
  <FormDialog
    v-else-if="dialog === 'remove'"
    :title="say.removeTitle"
    :verb="teamWords.remove"
    :act="remove"
    danger
    @close="dialog = null"
  >
    <p>{{ say.removeQuestion(hook.name) }}</p>
  </FormDialog>
</template>
