/** Keeps the lists of the knowledge screen in step with what is done on it. */

import { ref, watch } from "vue";
import { usePaged } from "../../requests";

export const changes = ref(0);

export function changed(): void {
  changes.value++;
}

/** One page of a list that loads again after each change. */
export const useKnowledgePage: typeof usePaged = (limit, load, filters) => {
  const paged = usePaged(limit, load, filters);
  watch(changes, paged.loaded.reload);
  return paged;
};
