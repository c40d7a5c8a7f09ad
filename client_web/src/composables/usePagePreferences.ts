import { watchEffect } from "vue";
import { theme } from "../stores/preferences";
import { locale } from "../text/words";

/** Keeps the whole page in the chosen language and theme. */
export function usePagePreferences(): void {
  watchEffect(() => {
    document.documentElement.lang = locale.value;
    document.documentElement.dataset.theme = theme.value;
  });
}
