<script setup lang="ts">
import { ref } from "vue";
import AppIcon from "../../components/base/AppIcon.vue";
import IconButton from "../../components/base/IconButton.vue";
import { momentLabel } from "../../text/time";
import { api } from "../api";
import ActionsHeading from "../parts/ActionsHeading.vue";
import DataTable from "../parts/DataTable.vue";
import EmptyState from "../parts/EmptyState.vue";
import FormDialog from "../parts/FormDialog.vue";
import LoadState from "../parts/LoadState.vue";
import ScreenFrame from "../parts/ScreenFrame.vue";
import { useLoad } from "../requests";
import { screenTitle } from "../router";
import { session } from "../session";
import { toast } from "../toast";
import NewKeyDialog from "./NewKeyDialog.vue";
import SecretDialog from "./SecretDialog.vue";
import type { ApiKey, MadeKey } from "./types";
import { keyWords } from "./words";

const description = new URL("openapi.json", session.server.base).href;
const loaded = useLoad(() => api.get<{ keys: ApiKey[] }>("keys"));
const isMaking = ref(false);
const shown = ref<MadeKey>();
const doomed = ref<ApiKey | null>(null);

function show(made: MadeKey): void {
  isMaking.value = false;
  shown.value = made;
  void loaded.reload();
}

async function revoke(): Promise<void> {
  await api.delete(`keys/${doomed.value?.id ?? ""}`).finally(loaded.reload);
  toast(keyWords.value.revoked);
}
</script>

<template>
  <ScreenFrame :lead="keyWords.lead">
    <template #actions>
      <button class="button small" @click="isMaking = true">
        <AppIcon name="plus" :size="16" />{{ keyWords.make }}
      </button>
    </template>
    <LoadState v-slot="{ data }" :loaded="loaded">
      <DataTable v-if="data.keys.length" :label="screenTitle">
        <thead>
          <tr>
            <th>{{ keyWords.name }}</th>
            <th>{{ keyWords.scope }}</th>
            <th class="roomy">{{ keyWords.key }}</th>
            <th class="roomy">{{ keyWords.made }}</th>
            <th class="roomy">{{ keyWords.used }}</th>
            <ActionsHeading />
          </tr>
        </thead>
        <tbody>
          <tr v-for="key in data.keys" :key="key.id">
            <td class="name">
              {{ key.name }}
              <p class="aside narrow">
                …{{ key.ending }} · {{ key.usedAt ? momentLabel(key.usedAt) : keyWords.never }}
              </p>
            </td>
            <td>
              <span
                class="tag"
                :class="key.scope === 'full' ? 'warning' : 'muted'"
                :title="keyWords.scopeHelp[key.scope]"
              >
                {{ keyWords.scopes[key.scope] }}
              </span>
            </td>
            <td class="roomy">
              <code>feida_…{{ key.ending }}</code>
            </td>
            <td class="roomy">
              {{ momentLabel(key.madeAt) }}
              <p class="aside">{{ key.madeBy }}</p>
            </td>
            <td class="roomy">{{ key.usedAt ? momentLabel(key.usedAt) : keyWords.never }}</td>
            <td class="fit">
              <IconButton
                icon="trash"
                :label="keyWords.revokeNamed(key.name)"
                @click="doomed = key"
              />
            </td>
          </tr>
        </tbody>
      </DataTable>
      <EmptyState v-else icon="key" :title="keyWords.none">{{ keyWords.noneHelp }}</EmptyState>
    </LoadState>
    <p class="aside">{{ keyWords.ownKey }}</p>
    <section class="panel">
      <h2>{{ keyWords.reference }}</h2>
      <p class="aside">{{ keyWords.referenceHelp }}</p>
      <p>
        <a :href="description" target="_blank" rel="noopener">{{ description }}</a>
      </p>
    </section>

    <NewKeyDialog v-if="isMaking" @made="show" @close="isMaking = false" />
    <SecretDialog v-if="shown" :made="shown" @close="shown = undefined" />
    <FormDialog
      v-if="doomed"
      :title="keyWords.revokeNamed(doomed.name)"
      :verb="keyWords.revoke"
      :act="revoke"
      danger
      @close="doomed = null"
    >
      <p>{{ keyWords.revokeWarning }}</p>
    </FormDialog>
  </ScreenFrame>
</template>

<style scoped>
.name {
  overflow-wrap: anywhere;
}

.roomy {
  white-space: nowrap;
}
</style>
