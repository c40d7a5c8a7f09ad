/** Runs `work` when asked, never twice at once. Asking during a run brings one more after it. */
export function coalesced(work: () => Promise<void>): () => Promise<void> {
  let running = Promise.resolve();
  let next: Promise<void> | null = null;
  return () =>
    (next ??= running.then(() => {
      next = null;
      return (running = work());
    }));
}
