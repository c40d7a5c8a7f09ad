<script setup lang="ts">
import { computed } from "vue";
import { words } from "../../text/words";
import FormField from "../base/FormField.vue";
import TextField from "../base/TextField.vue";

const MAX_CONTACT_LENGTH = 200;
const MAX_MESSAGE_LENGTH = 5000;

defineProps<{ busy: boolean }>();
defineEmits<{ send: []; dismiss: [] }>();
const text = defineModel<string>("text", { required: true });
const contact = defineModel<string>("contact", { required: true });

const own = computed(() => words.value.handOff);
const isEmpty = computed(() => !(text.value + contact.value).trim());
</script>

<template>
  <form class="stack" :aria-label="own.leave" @submit.prevent="isEmpty || $emit('send')">
    <FormField v-slot="field" :label="own.yourMessage">
      <textarea v-bind="field" v-model="text" rows="2" :maxlength="MAX_MESSAGE_LENGTH" dir="auto" />
    </FormField>
    <TextField
      v-model="contact"
      :label="own.contact"
      :placeholder="own.contactHint"
      :maxlength="MAX_CONTACT_LENGTH"
    />
    <div class="buttons">
      <button type="button" class="button quiet small" @click="$emit('dismiss')">
        {{ own.notNow }}
      </button>
      <button class="button small" :aria-busy="busy" :aria-disabled="isEmpty">
        {{ own.sendMessage }}
      </button>
    </div>
  </form>
</template>

<style scoped>
form {
  gap: 10px;
}

textarea {
  display: block;
  padding: 9px 12px;
  resize: none;
}
</style>
