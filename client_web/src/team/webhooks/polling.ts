import { useIntervalFn } from "@vueuse/core";
import type { WatchSource } from "vue";
import { useLoad, type Loaded } from "../requests";

const EVERY_MS = 3000;

/** As `useLoad`, and kept current while in view. A poll that fails leaves the screen as it is. */
export function usePolled<T>(load: () => Promise<T>, inputs?: WatchSource[]): Loaded<T> {
  const loaded = useLoad(load, inputs);
  let isPolling = false;

  async function poll(): Promise<void> {
    const before = loaded.data;
    isPolling = true;
    const data = await load().catch(() => null);
    isPolling = false;
    if (data && !loaded.busy && loaded.data === before)
      Object.assign(loaded, { data, error: null });
  }

  useIntervalFn(() => {
    if (!document.hidden && !loaded.busy && !isPolling) void poll();
  }, EVERY_MS);
  return loaded;
}
