import { computed, ref, shallowRef } from "vue";
import { HttpError } from "../protocol/http";
import { words } from "../text/words";

/** Runs a sign-in form's calls. `explain` words the statuses that mean something to this form. */
export function useEntryForm(explain: (status: number) => string | undefined) {
  const busy = ref(false);
  const error = shallowRef<unknown>(null);

  const problem = computed(() => {
    if (error.value === null) return "";
    const { entry, problem } = words.value;
    if (!(error.value instanceof HttpError)) return problem.unreachable;
    const { status, message } = error.value;
    if (status === 429) return entry.tooMany;
    return explain(status) ?? (message ? entry.refused(message) : problem.unreachable);
  });

  async function attempt(call: () => Promise<void>): Promise<void> {
    if (busy.value) return;
    busy.value = true;
    error.value = null;
    await call().catch((thrown: unknown) => (error.value = thrown));
    busy.value = false;
  }

  return { busy, problem, attempt };
}
