<script setup lang="ts">
import AppDialog from "../../components/base/AppDialog.vue";
import { alertSettings, allowNotifications, chime, permission } from "./alerts";
import { deskWords as say } from "./words";

defineEmits<{ close: [] }>();
</script>

<template>
  <AppDialog :title="say.alerts.title" @close="$emit('close')">
    <p class="aside">{{ say.alerts.help }}</p>
    <div class="buttons">
      <label class="check">
        <input v-model="alertSettings.sound" type="checkbox" />{{ say.alerts.sound }}
      </label>
      <button class="button plain small" @click="chime('waiting')">{{ say.alerts.listen }}</button>
    </div>
    <label v-if="permission === 'granted'" class="check">
      <input v-model="alertSettings.notifications" type="checkbox" />{{ say.alerts.notify }}
    </label>
    <button v-else-if="permission === 'default'" class="button plain" @click="allowNotifications">
      {{ say.alerts.allow }}
    </button>
    <p v-else class="aside" role="status">
      {{ permission === "denied" ? say.alerts.denied : say.alerts.unavailable }}
    </p>
  </AppDialog>
</template>

<style scoped>
.buttons {
  justify-content: space-between;
}
</style>
