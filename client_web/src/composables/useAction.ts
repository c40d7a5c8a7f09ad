import { reactive } from "vue";

/** Runs one request at a time for a form or a button, and remembers whether it failed. */
export function useAction() {
  const action = reactive({
    busy: false,
    failed: false,
    async run(request: () => Promise<boolean>): Promise<boolean> {
      if (action.busy) return false;
      action.busy = true;
      action.failed = false;
      const done = await request().finally(() => (action.busy = false));
      action.failed = !done;
      return done;
    },
  });
  return action;
}
