<script setup lang="ts">
import { ref } from "vue";
import { useAction } from "../../composables/useAction";
import { IMAGE_TYPES, portraitOf } from "../../files/images";
import { MEDIA_TYPE } from "../../protocol/content";
import type { Chat } from "../../stores/chat";
import { words } from "../../text/words";
import AppDialog from "../base/AppDialog.vue";
import EditableField from "../base/EditableField.vue";
import FailureNote from "../base/FailureNote.vue";
import FileButton from "../base/FileButton.vue";
import ProfileCard from "./ProfileCard.vue";

const { chat } = defineProps<{ chat: Chat }>();
defineEmits<{ close: [] }>();

void chat.users.refresh([chat.userId]);
const action = useAction();
const notAnImage = ref("");

async function changePortrait([file]: File[]): Promise<boolean> {
  if (!file) return true;
  const portrait = await portraitOf(file);
  notAnImage.value = portrait ? "" : file.name;
  if (!portrait) return false;
  const uploaded = await chat.media.upload(portrait, MEDIA_TYPE.portrait);
  return uploaded.ok && chat.users.changeOwn("portrait", uploaded.url);
}
</script>

<template>
  <AppDialog :title="words.people.ownProfile" @close="$emit('close')">
    <ProfileCard :chat="chat" :user-id="chat.userId">
      <FileButton
        v-if="chat.config().maxUploadBytes"
        v-slot="{ choose }"
        :accept="IMAGE_TYPES.join()"
        @files="(files) => action.run(() => changePortrait(files))"
      >
        <button class="button quiet small" :aria-busy="action.busy" @click="choose">
          {{ action.busy ? words.media.uploading : words.people.changePortrait }}
        </button>
      </FileButton>
    </ProfileCard>
    <FailureNote v-if="action.failed">
      {{ notAnImage ? words.media.problem.notAnImage(notAnImage) : words.failed }}
    </FailureNote>
    <EditableField
      :label="words.people.name"
      :value="chat.peers.user(chat.userId).publicName"
      :save="(name) => chat.users.changeOwn('displayName', name)"
    />
  </AppDialog>
</template>
