import { onBeforeUnmount } from "vue";
import type { Loaded } from "../requests";

const EVERY_MS = 3000;

/** Keeps what was loaded current, while its screen is in view. */
export function keepFresh<T>(loaded: Loaded<T>): Loaded<T> {
  const timer = window.setInterval(() => {
    if (!document.hidden && !loaded.busy && loaded.data) void loaded.reload();
  }, EVERY_MS);
  onBeforeUnmount(() => {
    clearInterval(timer);
  });
  return loaded;
}
