<script setup lang="ts">
import { useRouter } from "vue-router";
import AppIcon from "../../components/base/AppIcon.vue";
import { linkOf } from "../desk/chats";
import ScreenFrame from "../parts/ScreenFrame.vue";
import { session } from "../session";
import TurnTrace from "./TurnTrace.vue";
import { turnWords as say } from "./turnWords";

defineProps<{ id: string }>();
const router = useRouter();

function leave(): void {
  if (router.options.history.state.back) router.back();
  else void router.push(session.isAdmin.value ? "/turns" : "/desk");
}
</script>

<template>
  <ScreenFrame>
    <template #actions>
      <button class="button plain small" @click="leave">
        <AppIcon name="back" :size="16" />{{ say.back }}
      </button>
    </template>
    <TurnTrace :id="id" v-slot="{ trace }">
      <RouterLink
        v-if="trace.customer"
        class="button quiet small"
        :to="linkOf({ bot: trace.bot, customer: trace.customer })"
      >
        {{ say.openChat }}
      </RouterLink>
    </TurnTrace>
  </ScreenFrame>
</template>
