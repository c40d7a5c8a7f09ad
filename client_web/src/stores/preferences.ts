/** Language and theme. Each follows the browser until the user chooses. */

import { computed, shallowRef, type Ref } from "vue";
import { useMediaQuery } from "../composables/useMediaQuery";
import { Saved } from "./saved";

function preference<T extends string>(name: string, browserChoice: () => T) {
  const saved = new Saved<T>(name);
  const chosen: Ref<T | null> = shallowRef(saved.read());
  saved.follow((value) => (chosen.value = value));
  return computed<T>({
    get: () => chosen.value ?? browserChoice(),
    set(value) {
      chosen.value = value;
      saved.write(value);
    },
  });
}

const prefersDark = useMediaQuery("(prefers-color-scheme: dark)");

export const theme = preference<"light" | "dark">("theme", () =>
  prefersDark.value ? "dark" : "light",
);

export const language = preference<"en" | "zh">("language", () =>
  navigator.languages.find((tag) => /^(en|zh)\b/.test(tag))?.startsWith("zh") ? "zh" : "en",
);
