import { onScopeDispose, ref, type Ref } from "vue";

export function useMediaQuery(query: string): Ref<boolean> {
  const media = matchMedia(query);
  const matches = ref(media.matches);
  media.onchange = () => (matches.value = media.matches);
  onScopeDispose(() => (media.onchange = null), true);
  return matches;
}
