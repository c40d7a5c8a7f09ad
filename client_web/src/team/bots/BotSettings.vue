<script setup lang="ts">
import { computed, ref } from "vue";
import AppIcon from "../../components/base/AppIcon.vue";
import FailureNote from "../../components/base/FailureNote.vue";
import { language } from "../../stores/preferences";
import { api } from "../api";
import { chosenBot, refreshBots } from "../chosenBot";
import LoadState from "../parts/LoadState.vue";
import ScreenFrame from "../parts/ScreenFrame.vue";
import { useLoad, useTask } from "../requests";
import { toast } from "../toast";
import { teamWords } from "../words";
import type { BotView } from "./profile";
import ProfileForm from "./ProfileForm.vue";
import RemoveBotDialog from "./RemoveBotDialog.vue";
import TryBot from "./TryBot.vue";
import { botWords as say } from "./words";

const { id } = defineProps<{ id: string }>();
const path = `bots/${encodeURIComponent(id)}`;
const loaded = useLoad(async () => {
  const [bot, defaults] = await Promise.all([
    api.get<BotView>(path),
    api.get<BotView>(`${path}/defaults`),
  ]);
  return { bot, defaults };
});
const shown = computed(() => loaded.data?.bot);
const isRemoving = ref(false);
const task = useTask();

async function change(fields: object): Promise<BotView> {
  const bot = await api.patch<BotView>(path, fields);
  if (loaded.data) loaded.data = { ...loaded.data, bot };
  void refreshBots().catch(() => null);
  return bot;
}

const publish = (published: boolean) =>
  task.run(async () => {
    await change({ published });
    toast(published ? say.value.nowPublished : say.value.nowHidden);
  });
</script>

<template>
  <ScreenFrame
    :title="shown?.name[language] ?? id"
    :lead="shown && `${id} · ${shown.published ? say.published : say.hidden}`"
  >
    <template #actions>
      <RouterLink class="button plain small" to="/bots">
        <AppIcon name="back" :size="16" />{{ say.all }}
      </RouterLink>
      <template v-if="shown">
        <RouterLink class="button plain small" to="/knowledge" @click="chosenBot = id">
          {{ say.knowledge }}
        </RouterLink>
        <button
          class="button small"
          :class="{ plain: shown.published }"
          :aria-busy="task.busy"
          @click="publish(!shown.published)"
        >
          {{ shown.published ? say.unpublish : say.publish }}
        </button>
      </template>
    </template>
    <FailureNote v-if="task.problem">{{ task.problem }}</FailureNote>
    <LoadState v-slot="{ data: { bot, defaults } }" :loaded="loaded">
      <div class="sides">
        <div class="stack">
          <ProfileForm :bot="bot" :defaults="defaults" :change="change" />
          <section v-if="!bot.builtIn" class="panel removal">
            <div>
              <h2>{{ say.remove }}</h2>
              <p class="aside">{{ say.removeAbout }}</p>
            </div>
            <button class="button danger small" @click="isRemoving = true">
              {{ teamWords.remove }}
            </button>
          </section>
        </div>
        <TryBot class="try" :bot="bot" />
      </div>
      <RemoveBotDialog v-if="isRemoving" :bot="bot" @close="isRemoving = false" />
    </LoadState>
  </ScreenFrame>
</template>

<style scoped>
.sides {
  display: grid;
  grid-template-columns: minmax(0, 1fr) 340px;
  align-items: start;
  gap: 14px;
}

.try {
  position: sticky;
  top: 14px;
  height: min(620px, 100vh - 130px);
}

.removal {
  grid-template-columns: minmax(0, 1fr) auto;
  align-items: center;
}

@media (max-width: 1120px) {
  .sides {
    grid-template-columns: minmax(0, 1fr);
  }

  .try {
    position: static;
  }
}
</style>
