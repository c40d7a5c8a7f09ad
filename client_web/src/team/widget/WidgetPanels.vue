<script setup lang="ts">
import { shallowRef } from "vue";
import LoadState from "../parts/LoadState.vue";
import ChatLink from "./ChatLink.vue";
import LookForm from "./LookForm.vue";
import SignInSteps from "./SignInSteps.vue";
import SiteSettings from "./SiteSettings.vue";
import type { Look } from "./types";
import { useWidget } from "./widget";
import WidgetPreview from "./WidgetPreview.vue";
import { widgetWords as own } from "./words";

const { bot } = defineProps<{ bot: string }>();
const { loaded, change } = useWidget(bot);
const tried = shallowRef<Look>();
</script>

<template>
  <LoadState v-slot="{ data }" :loaded="loaded">
    <div class="layout">
      <div class="stack settings">
        <section class="panel">
          <h2>{{ own.install }}</h2>
          <SiteSettings :view="data" :change="change" />
        </section>
        <section class="panel">
          <h2>{{ own.look }}</h2>
          <LookForm :saved="data.settings" :change="change" @try="tried = $event" />
        </section>
        <section class="panel">
          <h2>{{ own.share }}</h2>
          <ChatLink :bot="bot" :link="data.link" />
        </section>
        <section class="panel">
          <h2>{{ own.signIn }}</h2>
          <SignInSteps :bot="bot" :view="data" />
        </section>
      </div>
      <WidgetPreview
        class="preview"
        :bot="bot"
        :look="tried ?? data.settings"
        :guests="data.guests && data.published"
      />
    </div>
  </LoadState>
</template>

<style scoped>
.layout {
  display: flex;
  flex-wrap: wrap;
  align-items: flex-start;
  gap: 20px;
}

.settings {
  flex: 99 1 400px;
  min-width: 0;
}

.preview {
  position: sticky;
  top: 16px;
  flex: 1 1 360px;
  min-width: 0;
}
</style>
