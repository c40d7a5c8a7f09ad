<script setup lang="ts">
import { computed, nextTick, ref, watch } from "vue";
import { useRouter } from "vue-router";
import AppIcon from "../../components/base/AppIcon.vue";
import { api } from "../api";
import CopyField from "../parts/CopyField.vue";
import EmptyState from "../parts/EmptyState.vue";
import LoadState from "../parts/LoadState.vue";
import ScreenFrame from "../parts/ScreenFrame.vue";
import HookDetails from "./HookDetails.vue";
import HookDialog from "./HookDialog.vue";
import HookHealth from "./HookHealth.vue";
import HookSummary from "./HookSummary.vue";
import { usePolled } from "./polling";
import type { Webhook } from "./types";
import { hookWords as say } from "./words";

const { id } = defineProps<{ id?: string }>();
const router = useRouter();
const list = usePolled(() => api.get<{ webhooks: Webhook[] }>("webhooks"));
const chosen = computed(() => list.data?.webhooks.find((hook) => hook.id === id));
const isAdding = ref(false);
/** In the page and not in a dialog, which a stray click would close for good. */
const secret = ref<string | null>(null);
watch(
  () => id,
  () => (secret.value = null),
  { flush: "sync" },
);

async function show(addedId: string, itsSecret: string | null): Promise<void> {
  await list.reload();
  await router.push(`/webhooks/${addedId}`);
  await nextTick();
  secret.value = itsSecret;
}
</script>

<template>
  <ScreenFrame :lead="say.lead">
    <template #actions>
      <RouterLink v-if="id" to="/webhooks" class="button plain small">
        <AppIcon name="back" :size="16" />{{ say.all }}
      </RouterLink>
      <button v-else class="button small" @click="isAdding = true">
        <AppIcon name="plus" :size="16" />{{ say.add }}
      </button>
    </template>
    <section v-if="secret" class="panel secret" role="alert">
      <h2>{{ say.secret }}</h2>
      <p>{{ say.secretOnce }}</p>
      <CopyField :label="say.secret" :text="secret" />
      <div class="toolbar">
        <button class="button plain small" @click="secret = null">{{ say.secretKept }}</button>
      </div>
    </section>
    <LoadState v-slot="{ data }" :loaded="list">
      <HookDetails
        v-if="chosen"
        :key="chosen.id"
        :hook="chosen"
        @changed="list.reload()"
        @secret="secret = $event"
      />
      <EmptyState v-else-if="id" icon="link" :title="say.gone" />
      <EmptyState v-else-if="!data.webhooks.length" icon="link" :title="say.none">
        {{ say.noneHelp }}
      </EmptyState>
      <div v-else class="hooks">
        <RouterLink
          v-for="hook in data.webhooks"
          :key="hook.id"
          :to="`/webhooks/${hook.id}`"
          class="panel hook"
        >
          <div class="toolbar">
            <h2>{{ hook.name }}</h2>
            <HookHealth :hook="hook" />
          </div>
          <HookSummary :hook="hook" />
        </RouterLink>
      </div>
    </LoadState>
    <HookDialog v-if="isAdding" @saved="show" @close="isAdding = false" />
  </ScreenFrame>
</template>

<style scoped>
.hooks {
  display: grid;
  gap: 12px;
}

.hook {
  gap: 6px;
  color: inherit;
  text-decoration: none;
}

.hook:hover,
.secret {
  border-color: var(--accent);
}
</style>
