import { onScopeDispose, ref, type Ref } from "vue";

export function usePageVisible(): Ref<boolean> {
  const visible = ref(!document.hidden);
  const update = () => (visible.value = !document.hidden);
  document.addEventListener("visibilitychange", update);
  onScopeDispose(() => document.removeEventListener("visibilitychange", update));
  return visible;
}
