/** Language and theme. Each follows the browser until the user chooses. */

import { useMediaQuery } from "@vueuse/core";
import { computed, shallowReactive, shallowRef, type Ref } from "vue";
import { Saved } from "./saved";

interface Preferences {
  theme: "light" | "dark";
  language: "en" | "zh";
}

/** The widget sets these for its host, without saving them. */
export const imposed = shallowReactive<Partial<Preferences>>({});

function preference<Name extends keyof Preferences>(
  name: Name,
  browserChoice: () => Preferences[Name],
) {
  type T = Preferences[Name];
  const saved = new Saved<T>(name);
  const chosen: Ref<T | null> = shallowRef(saved.read());
  saved.follow((value) => (chosen.value = value));
  return computed<T>({
    get: () => (imposed[name] as T | undefined) ?? chosen.value ?? browserChoice(),
    set(value) {
      chosen.value = value;
      saved.write(value);
    },
  });
}

const prefersDark = useMediaQuery("(prefers-color-scheme: dark)");

export const theme = preference("theme", () => (prefersDark.value ? "dark" : "light"));

export const language = preference("language", () =>
  navigator.languages.find((tag) => /^(en|zh)\b/.test(tag))?.startsWith("zh") ? "zh" : "en",
);
