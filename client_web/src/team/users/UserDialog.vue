<script setup lang="ts">
import { computed, reactive } from "vue";
import TextField from "../../components/base/TextField.vue";
import { MAX_NAME_LENGTH } from "../../protocol/types";
import { words } from "../../text/words";
import { api } from "../api";
import ChoiceCards from "../parts/ChoiceCards.vue";
import FormDialog from "../parts/FormDialog.vue";
import { session } from "../session";
import { teamWords } from "../words";
import { explainRefusal, pathOf, type User } from "./users";
import { userWords as say } from "./words";

/** Adds a user, or changes the one that is given. */
const { user } = defineProps<{ user?: User }>();
const emit = defineEmits<{ changed: [User] }>();

const before = {
  userId: user?.userId ?? "",
  displayName: user?.displayName ?? "",
  role: user?.role ?? "staff",
  email: user?.email ?? "",
  mobile: user?.mobile ?? "",
};
const draft = reactive({ ...before });
const isMe = user?.userId === session.me.value?.userId;
const roles = computed(() =>
  (["staff", "admin", "member"] as const).map((key) => ({
    key,
    title: say.value.roles[key],
    note: say.value.powers[key],
  })),
);

async function save(): Promise<void> {
  const typed = Object.entries(draft).map(([name, text]) => [name, text.trim()] as const);
  // Only what was edited, so that a new name cannot undo another admin's change of role.
  const edited = typed.filter(([name, text]) => text !== before[name as keyof typeof before]);
  const saving = user
    ? api.patch<User>(pathOf(user), Object.fromEntries(edited))
    : api.post<User>("users", Object.fromEntries(typed));
  emit("changed", await saving);
  if (isMe) void session.enter();
}
</script>

<template>
  <FormDialog
    :title="user ? say.edit(user.displayName) : say.add"
    :verb="user ? undefined : teamWords.add"
    :act="save"
    :explain="explainRefusal"
    wide
  >
    <div class="columns">
      <TextField
        v-model="draft.userId"
        :label="words.userId"
        :help="say.idHelp"
        :readonly="!!user"
        :autofocus="!user"
        maxlength="64"
        required
      />
      <TextField
        v-model="draft.displayName"
        :label="say.name"
        :help="say.nameHelp"
        :maxlength="MAX_NAME_LENGTH"
        :autofocus="!!user"
        :required="!!user"
      />
      <TextField v-model="draft.email" :label="say.email" inputmode="email" maxlength="254" />
      <TextField v-model="draft.mobile" :label="say.mobile" inputmode="tel" maxlength="32" />
    </div>
    <p v-if="isMe" class="aside">{{ say.ownRole }}</p>
    <ChoiceCards v-else v-model="draft.role" :label="say.role" :options="roles" />
    <p v-if="user && draft.role !== user.role" class="aside" role="status">{{ say.signsOut }}</p>
  </FormDialog>
</template>
