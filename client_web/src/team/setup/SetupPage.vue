<script setup lang="ts">
import { computed, nextTick, useTemplateRef, watch } from "vue";
import { useRouter } from "vue-router";
import FailureNote from "../../components/base/FailureNote.vue";
import { words } from "../../text/words";
import { api } from "../api";
import { DEFAULT_BOT } from "../chosenBot";
import ModelSettings from "../model/ModelSettings.vue";
import LoadState from "../parts/LoadState.vue";
import ScreenFrame from "../parts/ScreenFrame.vue";
import { useLoad, useTask } from "../requests";
import UserList from "../users/UserList.vue";
import type { UserPage } from "../users/users";
import type { WidgetView } from "../widget/types";
import KnowledgeStep from "./KnowledgeStep.vue";
import LanguageStep from "./LanguageStep.vue";
import ReadyStep from "./ReadyStep.vue";
import { STEPS, type Committing, type SetupState, type Step } from "./setup";
import StepList from "./StepList.vue";
import WidgetStep from "./WidgetStep.vue";
import { setupWords as say } from "./words";

const { step: asked } = defineProps<{ step?: string }>();
const router = useRouter();
const heading = useTemplateRef<HTMLElement>("heading");
const current = useTemplateRef<Committing>("current");
const task = useTask();

// A step is done if its work is, wherever that was done.
const loaded = useLoad(async () => {
  const [setup, team, widget] = await Promise.all([
    api.get<SetupState>("setup"),
    api.get<UserPage>("users", { role: "team", limit: 1 }),
    api.get<WidgetView>(`widgets/${DEFAULT_BOT}`),
  ]);
  const done: Partial<Record<Step, boolean>> = {
    language: setup.language !== null,
    model: setup.hasModel,
    knowledge: setup.hasKnowledge,
    staff: team.total > 1,
    widget: widget.settings.origins.length > 0,
  };
  return { setup, done, chat: widget.guests && widget.published ? widget.link : "./" };
});

const step = computed(() => STEPS.find((each) => each === asked));
const place = computed(() => STEPS.indexOf(step.value ?? "language"));
const pathAt = (distance: number) => `/setup/${STEPS[place.value + distance]}`;

watch([step, () => loaded.data], ([shown, data]) => {
  if (!shown && data) void router.replace(`/setup/${data.setup.step ?? "language"}`);
});

watch(
  step,
  async (shown, before) => {
    if (!shown) return;
    // Failing to note the place only costs resuming there.
    const noting = api
      .patch("setup", { step: shown, closed: shown === "ready" || undefined })
      .catch(() => null);
    if (before) {
      await nextTick();
      heading.value?.focus();
      await noting.then(loaded.reload);
    }
  },
  { immediate: true },
);

async function goOn(): Promise<void> {
  const next = pathAt(1);
  if ((await current.value?.commit?.()) ?? true) await router.push(next);
}

async function leave(): Promise<void> {
  await api.patch("setup", { closed: true });
  await router.push("/overview");
}
</script>

<template>
  <ScreenFrame class="walk" :title="say.title" :lead="say.lead">
    <template #actions>
      <button v-if="step !== 'ready'" class="button quiet small" @click="task.run(leave)">
        {{ say.later }}
      </button>
    </template>
    <LoadState v-slot="{ data }" :loaded="loaded">
      <StepList :current="step" :done="data.done" />
      <section v-if="step" class="panel">
        <header>
          <p v-if="step !== 'ready'" class="place">{{ say.stepOf(place + 1, STEPS.length - 1) }}</p>
          <h2 ref="heading" tabindex="-1">{{ say.steps[step].title }}</h2>
          <p class="aside">{{ say.steps[step].lead }}</p>
        </header>
        <!-- Kept alive, so that an upload goes on while the admin does. -->
        <KeepAlive>
          <KnowledgeStep
            v-if="step === 'knowledge'"
            :done="data.setup.hasKnowledge"
            @changed="loaded.reload"
          />
        </KeepAlive>
        <LanguageStep v-if="step === 'language'" ref="current" />
        <ModelSettings v-else-if="step === 'model'" ref="current" @changed="loaded.reload" />
        <UserList v-else-if="step === 'staff'" team-only @changed="loaded.reload" />
        <WidgetStep v-else-if="step === 'widget'" ref="current" />
        <ReadyStep v-else-if="step === 'ready'" :done="data.done" :chat="data.chat" />
        <FailureNote v-if="task.problem">{{ task.problem }}</FailureNote>
        <footer v-if="step !== 'ready'" class="buttons">
          <RouterLink v-if="place" class="button plain back" :to="pathAt(-1)">{{
            say.back
          }}</RouterLink>
          <RouterLink class="button quiet" :to="pathAt(1)">{{ say.skip }}</RouterLink>
          <button class="button" :aria-busy="task.busy" @click="task.run(goOn)">
            {{ words.continue }}
          </button>
        </footer>
      </section>
    </LoadState>
  </ScreenFrame>
</template>

<style scoped>
.walk.walk {
  max-width: 820px;
}

.panel {
  gap: 18px;
  padding: clamp(16px, 3vw, 26px);
}

.place {
  color: var(--accent-text);
  font-size: 12.5px;
  font-weight: 600;
}

.panel h2 {
  margin-bottom: 2px;
  outline: 0;
  font-size: 19px;
}

/* The way on stays in view on a low screen. */
footer {
  position: sticky;
  bottom: 0;
  margin-bottom: -14px;
  padding: 14px 0;
  background: var(--surface-raised);
  border-top: 1px solid var(--line);
}

.panel :deep(:is(input, textarea, select, button)) {
  scroll-margin-bottom: 80px;
}

.back {
  margin-right: auto;
}
</style>
