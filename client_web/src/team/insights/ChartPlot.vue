<script setup lang="ts">
import { computed } from "vue";
import type { Chart } from "./charts";
import { dayName } from "./days";
import { overviewWords as say } from "./overviewWords";
import type { Overview } from "./types";

const MOST_DOTS = 45;
const MOST_LABELS = 4;
const KEYS: Record<string, number | undefined> = {
  ArrowLeft: -1,
  ArrowDown: -1,
  ArrowRight: 1,
  ArrowUp: 1,
  PageDown: -7,
  PageUp: 7,
  Home: -Infinity,
  End: Infinity,
};

/** Drawn in percentages, so it fits any width with no measuring. It reads as a slider of days. */
const { chart, days } = defineProps<{ chart: Chart; days: Overview["days"] }>();
const pointed = defineModel<number | null>({ required: true });

const values = computed(() =>
  days.map(({ figures }) => chart.series.map(({ read }) => read(figures))),
);
const stacked = (day: (number | null)[]) => day.reduce<number>((all, each) => all + (each ?? 0), 0);
const isEmpty = computed(() =>
  values.value.flat().every((value) => value === null || (chart.kind === "bars" && !value)),
);

/** A round number whose half is whole too. */
const top = computed(() => {
  const heights = chart.kind === "bars" ? values.value.map(stacked) : values.value.flat();
  const half = Math.max(2, ...heights.map(Number)) / 2;
  const unit = 10 ** Math.floor(Math.log10(half));
  const steps = [1, 1.5, 2, 2.5, 3, 4, 5, 6, 8, 10].map((step) => step * unit);
  return chart.top ?? 2 * (steps.find((step) => step >= half && Number.isInteger(step)) ?? half);
});

const across = (place: number) => `${(100 * place) / days.length}%`;
const tall = (value: number) => `${(100 * value) / top.value}%`;
const down = (value: number) => tall(top.value - value);

const marks = computed(() =>
  chart.series.map(({ tone }, series) => ({
    tone,
    points: values.value.flatMap((day, at) => {
      const value = day[series] ?? null;
      if (value === null) return [];
      const [last, next] = [at - 1, at + 1].map((near) => values.value[near]?.[series] ?? null);
      const hasDot = days.length <= MOST_DOTS || (last === null && next === null);
      return { at, value, last: last ?? null, hasDot, reach: stacked(day.slice(0, series + 1)) };
    }),
  })),
);

/** Evenly spaced, and clear of both edges. */
const labels = computed(() => {
  const apart = Math.ceil(days.length / MOST_LABELS);
  return days.flatMap(({ day }, at) =>
    at % apart === Math.floor(apart / 2) ? { at, name: dayName(day) } : [],
  );
});

const current = computed(() => pointed.value ?? days.length - 1);
const spoken = computed(() => {
  const parts = chart.series.map(
    ({ name }, at) => `${name} ${chart.format(values.value[current.value]?.[at] ?? null)}`,
  );
  return [dayName(days[current.value]?.day ?? "", "short"), ...parts].join(", ");
});

function pointAt(place: number): void {
  pointed.value = Math.min(Math.max(Math.floor(place), 0), days.length - 1);
}

function follow(event: PointerEvent): void {
  const { left, width } = (event.currentTarget as Element).getBoundingClientRect();
  pointAt(((event.clientX - left) / width) * days.length);
}

function step(event: KeyboardEvent): void {
  const by = KEYS[event.key];
  if (by === undefined || event.altKey || event.metaKey) return;
  event.preventDefault();
  pointAt(current.value + by);
}
</script>

<template>
  <div class="plot">
    <div class="scale" aria-hidden="true">
      <span v-for="part in [1, 0.5, 0]" :key="part">
        {{ isEmpty ? "" : part ? chart.short(part * top) : 0 }}
      </span>
    </div>
    <div
      class="area"
      role="slider"
      tabindex="0"
      :aria-label="chart.title"
      aria-valuemin="1"
      :aria-valuemax="days.length"
      :aria-valuenow="current + 1"
      :aria-valuetext="spoken"
      @pointerdown="follow"
      @pointermove="follow"
      @pointerleave="$event.pointerType === 'mouse' && (pointed = null)"
      @focus="pointAt(current)"
      @blur="pointed = null"
      @keydown="step"
    >
      <svg aria-hidden="true">
        <rect
          v-if="pointed !== null"
          class="pointed"
          :x="across(pointed)"
          :width="across(1)"
          height="100%"
        />
        <line v-for="y in ['0', '50%', '100%']" :key="y" class="grid" x2="100%" :y1="y" :y2="y" />
        <g v-for="{ tone, points } in marks" :key="tone" :class="`tone-${tone}`">
          <template v-for="{ at, value, last, hasDot, reach } in points" :key="at">
            <template v-if="chart.kind === 'lines'">
              <line
                v-if="last !== null"
                :x1="across(at - 0.5)"
                :y1="down(last)"
                :x2="across(at + 0.5)"
                :y2="down(value)"
              />
              <circle v-if="hasDot" :cx="across(at + 0.5)" :cy="down(value)" r="2.5" />
            </template>
            <rect
              v-else-if="value"
              :x="across(at + 0.15)"
              :y="down(reach)"
              :width="across(0.7)"
              :height="tall(value)"
            />
          </template>
        </g>
        <text v-for="{ at, name } in labels" :key="at" :x="across(at + 0.5)" y="100%" dy="18">
          {{ name }}
        </text>
        <text v-if="isEmpty" class="nothing" x="50%" y="32%">{{ say.nothing }}</text>
      </svg>
    </div>
  </div>
</template>

<style scoped>
.plot {
  display: grid;
  grid-template: 150px / minmax(34px, auto) minmax(0, 1fr);
  gap: 8px;
  padding: 6px 0 22px;
  color: var(--text-muted);
  font-size: 12px;
  white-space: nowrap;
}

.scale {
  display: grid;
  align-content: space-between;
  line-height: 0;
  text-align: end;
}

.area {
  border-radius: 2px;
  touch-action: pan-y;
}

svg {
  display: block;
  width: 100%;
  height: 100%;
  overflow: visible;
  fill: currentcolor;
}

g {
  fill: var(--tone);
}

g line {
  stroke: var(--tone);
  stroke-width: 2;
  stroke-linecap: round;
}

.grid {
  stroke: var(--line);
}

.pointed {
  fill: var(--selected);
}

text {
  text-anchor: middle;
}

.nothing {
  font-size: 13.5px;
}
</style>
