<script setup lang="ts">
import { computed } from "vue";
import IconButton from "../../components/base/IconButton.vue";
import PeerAvatar from "../../components/base/PeerAvatar.vue";
import { momentLabel } from "../../text/time";
import { words } from "../../text/words";
import { botName } from "../chosenBot";
import { peerOf, shownName } from "../names";
import CopyField from "../parts/CopyField.vue";
import { session } from "../session";
import VisitorDetails from "../widget/VisitorDetails.vue";
import StarRating from "./StarRating.vue";
import type { ChatDetail } from "./types";
import { deskWords as say } from "./words";

const { detail } = defineProps<{ detail: ChatDetail }>();
defineEmits<{ close: [] }>();

const customer = computed(() => detail.chat.customer);
const contacts = computed(() => new Set(detail.handOffs.flatMap(({ contact }) => contact || [])));
</script>

<template>
  <section class="pane" tabindex="0" :aria-label="say.details.title">
    <header>
      <PeerAvatar :peer="peerOf(customer)" :size="42" />
      <div class="who">
        <h2 dir="auto">{{ shownName(customer.name) }}</h2>
        <span class="tag" :class="{ muted: customer.isGuest }">
          {{ customer.isGuest ? words.guest : say.details.signedIn }}
        </span>
      </div>
      <IconButton class="hide" icon="close" :label="words.close" @click="$emit('close')" />
    </header>
    <dl class="facts">
      <dt>{{ words.userId }}</dt>
      <dd>{{ customer.id }}</dd>
      <dt>{{ words.bot }}</dt>
      <dd>{{ botName(detail.chat.bot) }}</dd>
    </dl>
    <div v-if="contacts.size" class="part">
      <h3>{{ say.details.contact }}</h3>
      <CopyField v-for="text in contacts" :key="text" :label="say.details.contact" :text="text" />
    </div>
    <VisitorDetails
      class="part"
      :bot="detail.chat.bot"
      :customer="customer.id"
      :stamp="detail.chat.last?.id"
    />
    <div class="part">
      <h3>{{ say.details.handOffs }}</h3>
      <ol v-if="detail.handOffs.length" class="rows">
        <li v-for="each in detail.handOffs" :key="each.id">
          <p>{{ say.details.reasons[each.reason] }}</p>
          <p class="aside">{{ momentLabel(each.queuedAt) }}</p>
          <p class="aside">
            {{
              [say.details.endings[each.ending ?? "open"], each.staff?.name]
                .filter(Boolean)
                .join(" · ")
            }}
          </p>
          <StarRating v-if="each.rating" :stars="each.rating" />
          <p v-if="each.comment" dir="auto">
            <q>{{ each.comment }}</q>
          </p>
        </li>
      </ol>
      <p v-else class="aside">{{ say.details.noHandOffs }}</p>
    </div>
    <p v-if="session.isAdmin.value" class="part">
      <RouterLink :to="`/privacy/${encodeURIComponent(customer.id)}`">{{
        say.details.privacy
      }}</RouterLink>
    </p>
  </section>
</template>

<style scoped>
.pane {
  display: grid;
  grid-template-columns: minmax(0, 1fr);
  align-content: start;
  gap: 14px;
  padding: 16px;
  overflow-y: auto;
  outline-offset: -2px;
  font-size: 13.5px;
  overflow-wrap: anywhere;
}

header {
  display: flex;
  align-items: center;
  gap: 10px;
}

.who {
  flex: 1;
  min-width: 0;
}

h2 {
  font-size: 15px;
  line-height: 1.3;
}

.part {
  display: grid;
  grid-template-columns: minmax(0, 1fr);
  gap: 8px;
  padding-top: 14px;
  border-top: 1px solid var(--line);
}

a {
  color: var(--accent-text);
}

ol {
  gap: 8px;
}

li {
  padding: 8px 10px;
  border-radius: 10px;
  background: var(--surface-sunken);
}

li .aside {
  font-size: 12.5px;
}
</style>
