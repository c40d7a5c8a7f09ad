import { computed, type ComputedRef } from "vue";
import { language } from "../stores/preferences";
import { en } from "./en";
import { zh } from "./zh";

/** The interface's words in the chosen language. */
export const words = inBothLanguages(en, zh);

/** For a screen with words of its own. The Chinese must have every key of the English. */
export function inBothLanguages<T>(en: T, zh: NoInfer<T>): ComputedRef<T> {
  return computed(() => ({ en, zh })[language.value]);
}

/** Keeps the browser's region where the language matches, so en-GB gets its own dates. */
export const locale = computed(() => {
  if (language.value === "zh") return "zh-CN";
  return /^en-[A-Z]{2}$/.test(navigator.language) ? navigator.language : "en";
});
