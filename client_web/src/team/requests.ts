/** The state of a screen's calls: what it has loaded, and what it is doing. */

import { reactive, ref, shallowReactive, watch, type WatchSource } from "vue";
import { HttpError } from "../protocol/http";
import { teamWords } from "./words";

/** The server's reasons are English, so those that can meet any screen are worded here. */
export function problemOf(error: unknown): string {
  const { refused, unreachable, byStatus } = teamWords.value;
  if (!(error instanceof HttpError)) return unreachable;
  // A proxy answers for a server that is down, with no reason of Feida's.
  if (error.status > 500 && !error.message) return unreachable;
  return byStatus[error.status] ?? refused(error.status, error.message);
}

export interface Loaded<T> {
  data: T | null;
  error: unknown;
  busy: boolean;
  /** Keeps the old data in view meanwhile. */
  reload: () => Promise<void>;
}

/** Loads now and whenever an input changes. Only the latest reply counts. */
export function useLoad<T>(load: () => Promise<T>, inputs: WatchSource[] = []): Loaded<T> {
  let latest = 0;
  const loaded: Loaded<T> = shallowReactive({ data: null, error: null, busy: false, reload });

  async function reload(): Promise<void> {
    const request = ++latest;
    loaded.busy = true;
    const outcome = await load().then(
      (data) => ({ data, error: null }),
      (error: unknown) => ({ data: null, error }),
    );
    if (request === latest) Object.assign(loaded, outcome, { busy: false });
  }

  watch(inputs, reload);
  void reload();
  return loaded;
}

/** One page of a list. New `filters` lead to the first page, and an emptied one to the last. */
export function usePaged<T extends { total: number }>(
  limit: number,
  load: (page: { offset: number; limit: number }) => Promise<T>,
  filters: WatchSource[] = [],
) {
  const offset = ref(0);
  watch(filters, () => (offset.value = 0));
  const loaded = useLoad(() => load({ offset: offset.value, limit }), [offset, ...filters]);
  watch(
    () => loaded.data,
    (data) => {
      const last = Math.floor(Math.max((data?.total ?? Infinity) - 1, 0) / limit) * limit;
      offset.value = Math.min(offset.value, last);
    },
  );
  return { loaded, offset, limit };
}

/** Runs one change at a time. `explain` may word a refusal in the user's language. */
export function useTask(explain?: (error: HttpError) => string | undefined) {
  const task = reactive({
    busy: false,
    problem: "",
    async run(act: () => Promise<unknown>): Promise<boolean> {
      if (task.busy) return false;
      task.busy = true;
      task.problem = "";
      try {
        await act();
      } catch (error) {
        task.problem = (error instanceof HttpError && explain?.(error)) || problemOf(error);
      }
      task.busy = false;
      return !task.problem;
    },
  });
  return task;
}
