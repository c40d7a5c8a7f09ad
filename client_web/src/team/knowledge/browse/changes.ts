/** Keeps the lists of the knowledge screen in step with what is done on it. */

import { ref, watch, type WatchSource } from "vue";
import { useLoad } from "../../requests";

export const changes = ref(0);

export function changed(): void {
  changes.value++;
}

/** One page of a list. New `filters` lead to the first page, and an emptied one to the last. */
export function usePaged<T extends { total: number }>(
  limit: number,
  load: (page: { offset: number; limit: number }) => Promise<T>,
  filters: WatchSource[] = [],
) {
  const offset = ref(0);
  watch(filters, () => (offset.value = 0));
  const loaded = useLoad(
    () => load({ offset: offset.value, limit }),
    [offset, changes, ...filters],
  );
  watch(
    () => loaded.data,
    (data) => {
      const last = Math.floor(Math.max((data?.total ?? Infinity) - 1, 0) / limit) * limit;
      offset.value = Math.min(offset.value, last);
    },
  );
  return { loaded, offset, limit };
}
