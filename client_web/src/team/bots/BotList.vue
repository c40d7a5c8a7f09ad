<script setup lang="ts">
import { ref } from "vue";
import AppIcon from "../../components/base/AppIcon.vue";
import { language } from "../../stores/preferences";
import { api } from "../api";
import { bots, chosenBot, refreshBots } from "../chosenBot";
import LoadState from "../parts/LoadState.vue";
import ScreenFrame from "../parts/ScreenFrame.vue";
import { useLoad } from "../requests";
import NewBotDialog from "./NewBotDialog.vue";
import type { BotView } from "./profile";
import { botWords as say } from "./words";

const loaded = useLoad(async () => {
  const [listed] = await Promise.all([api.get<{ bots: BotView[] }>("bots"), refreshBots()]);
  return listed.bots;
});
const isEmpty = (id: string) => bots.value.some((bot) => bot.id === id && bot.empty);
const isAdding = ref(false);
</script>

<template>
  <ScreenFrame :lead="say.lead">
    <template #actions>
      <button class="button small" @click="isAdding = true">
        <AppIcon name="plus" :size="17" />{{ say.add }}
      </button>
    </template>
    <LoadState v-slot="{ data }" :loaded="loaded">
      <div class="columns">
        <section v-for="bot in data" :key="bot.id" class="panel" :aria-label="bot.name[language]">
          <div class="head">
            <span class="mark"><AppIcon name="bot" :size="24" /></span>
            <div>
              <h2 dir="auto">{{ bot.name[language] }}</h2>
              <code class="aside">{{ bot.id }}</code>
            </div>
          </div>
          <p class="aside greeting clamped" dir="auto">{{ bot.greeting[language] }}</p>
          <div class="toolbar">
            <span class="tag" :class="bot.published ? 'good' : 'muted'">
              {{ bot.published ? say.published : say.hidden }}
            </span>
            <span v-if="bot.builtIn" class="tag muted">{{ say.builtIn }}</span>
            <span v-if="isEmpty(bot.id)" class="tag warning">{{ say.isEmpty }}</span>
          </div>
          <div class="toolbar">
            <RouterLink class="button plain small" :to="`/bots/${bot.id}`">
              {{ say.settings }}
            </RouterLink>
            <RouterLink class="button quiet small" to="/knowledge" @click="chosenBot = bot.id">
              {{ say.knowledge }}
            </RouterLink>
          </div>
        </section>
      </div>
    </LoadState>
    <NewBotDialog v-if="isAdding" @close="isAdding = false" />
  </ScreenFrame>
</template>

<style scoped>
.columns {
  grid-template-columns: repeat(auto-fill, minmax(min(300px, 100%), 1fr));
}

.panel {
  grid-template-rows: auto 1fr auto auto;
  gap: 12px;
}

.head {
  display: flex;
  align-items: center;
  gap: 12px;
}

.mark {
  display: grid;
  flex: none;
  place-items: center;
  width: 44px;
  height: 44px;
  border-radius: 13px;
  background: var(--selected);
  color: var(--accent-text);
}

.greeting {
  align-self: start;
  -webkit-line-clamp: 2;
}
</style>
