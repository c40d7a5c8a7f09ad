<script setup lang="ts">
import { computed } from "vue";
import IconButton from "../../components/base/IconButton.vue";
import { locale } from "../../text/words";
import { ruleWords as say } from "./ruleWords";
import type { OpeningSpan } from "./types";

const MAX_SPANS_A_DAY = 10;

const hours = defineModel<OpeningSpan[]>({ required: true });

const days = computed(() =>
  [0, 1, 2, 3, 4, 5, 6].map((day) => ({
    day,
    // 2024 began on a Monday.
    name: new Date(2024, 0, 1 + day).toLocaleDateString(locale.value, { weekday: "long" }),
    spans: hours.value.filter((span) => span.day === day),
  })),
);

function setDay(day: number, spans: Omit<OpeningSpan, "day">[]): void {
  const others = hours.value.filter((span) => span.day !== day);
  hours.value = [...others, ...spans.map((span) => ({ ...span, day }))].sort(
    (a, b) => a.day - b.day,
  );
}

function addSpan(day: number, spans: OpeningSpan[]): void {
  const last = spans.at(-1);
  const later = (by: number) =>
    `${String((parseInt(last?.closes ?? "") + by) % 24).padStart(2, "0")}:00`;
  setDay(day, [
    ...spans,
    last ? { opens: later(1), closes: later(4) } : { opens: "09:00", closes: "18:00" },
  ]);
}

function copyToOpenDays(spans: OpeningSpan[]): void {
  const open = days.value.filter((each) => each.spans.length);
  hours.value = open.flatMap(({ day }) => spans.map((span) => ({ ...span, day })));
}

/** A time field has no 24:00, and closing at 00:00 means the same. */
const closing = ({ closes }: OpeningSpan) => (closes === "24:00" ? "00:00" : closes);
</script>

<template>
  <div>
    <div
      v-for="{ day, name, spans } in days"
      :key="day"
      class="day"
      role="group"
      :aria-label="name"
    >
      <label class="check">
        <input
          type="checkbox"
          :checked="spans.length > 0"
          @change="spans.length ? setDay(day, []) : addSpan(day, [])"
        />
        {{ name }}
      </label>
      <div class="spans">
        <div v-for="(span, index) in spans" :key="index" class="span">
          <input
            v-model="span.opens"
            class="field small"
            type="time"
            required
            :aria-label="say.opens"
          />
          –
          <input
            class="field small"
            type="time"
            required
            :value="closing(span)"
            :aria-label="say.closes"
            @input="span.closes = ($event.target as HTMLInputElement).value"
          />
          <span v-if="span.closes && span.closes <= span.opens" class="tag muted">{{
            say.nextDay
          }}</span>
          <IconButton
            v-if="spans.length > 1"
            icon="close"
            :label="say.removeSpan"
            @click="
              setDay(
                day,
                spans.filter((each) => each !== span),
              )
            "
          />
        </div>
        <p v-if="!spans.length" class="aside span">{{ say.closedDay }}</p>
      </div>
      <div v-if="spans.length" class="span">
        <IconButton
          icon="plus"
          :label="say.addSpan"
          :disabled="spans.length >= MAX_SPANS_A_DAY"
          @click="addSpan(day, spans)"
        />
        <IconButton icon="copy" :label="say.copyDay" @click="copyToOpenDays(spans)" />
      </div>
    </div>
  </div>
</template>

<style scoped>
.day {
  display: flex;
  flex-wrap: wrap;
  align-items: flex-start;
  gap: 0 12px;
  padding: 3px 0;
  border-top: 1px solid var(--line);
}

.check {
  width: 124px;
  min-height: 40px;
}

.span {
  display: flex;
  flex-wrap: wrap;
  align-items: center;
  gap: 0 6px;
  min-height: 40px;
}

.field {
  padding: 0 6px;
}

@media (max-width: 560px) {
  .check {
    flex: 1;
  }

  .spans:has(input) {
    order: 1;
    width: 100%;
  }
}
</style>
