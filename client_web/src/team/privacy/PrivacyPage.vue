<script setup lang="ts">
import AppIcon from "../../components/base/AppIcon.vue";
import ScreenFrame from "../parts/ScreenFrame.vue";
import CustomerDetails from "./CustomerDetails.vue";
import CustomerSearch from "./CustomerSearch.vue";
import RetentionPanel from "./RetentionPanel.vue";
import { privacyWords as say } from "./words";

defineProps<{ id?: string }>();
</script>

<template>
  <ScreenFrame :lead="say.lead">
    <template #actions>
      <RouterLink v-if="id" to="/privacy" class="button plain small">
        <AppIcon name="back" :size="16" />{{ say.back }}
      </RouterLink>
    </template>
    <CustomerDetails v-if="id" :id="id" :key="id" />
    <template v-else>
      <CustomerSearch />
      <RetentionPanel />
    </template>
  </ScreenFrame>
</template>
