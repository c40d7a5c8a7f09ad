import { computed, type WritableComputedRef } from "vue";
import { useRoute, useRouter } from "vue-router";

/** A filter kept in the page's address, so that Back, a reload and a link all find it again. */
export function useInAddress(name: string, dropping?: string): WritableComputedRef<string> {
  const [route, router] = [useRoute(), useRouter()];
  const path = route.path;
  return computed({
    // The route changes a moment before its screen goes, which must not load once more.
    get: (last) => (route.path === path ? String(route.query[name] ?? "") : (last ?? "")),
    set(value) {
      const dropped = dropping ? { [dropping]: undefined } : {};
      void router.replace({ query: { ...route.query, ...dropped, [name]: value || undefined } });
    },
  });
}
