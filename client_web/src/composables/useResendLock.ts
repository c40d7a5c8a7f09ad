import { useIntervalFn, useTimestamp } from "@vueuse/core";
import { computed, shallowRef } from "vue";
import { Saved } from "../stores/saved";

const LOCK_MS = 60_000;

/** A wait between codes for one account. It outlasts a reload, and a corrected typo escapes it. */
export function useResendLock(account: () => string) {
  const saved = new Saved<{ account: string; until: number }>("code-sent", "tab");
  const sent = shallowRef(saved.read());
  const now = useTimestamp({ scheduler: (tick) => useIntervalFn(tick, 250) });

  const secondsLeft = computed(() => {
    if (sent.value?.account !== account()) return 0;
    return Math.max(0, Math.ceil((sent.value.until - now.value) / 1000));
  });

  function lock(account: string): void {
    now.value = Date.now();
    sent.value = { account, until: now.value + LOCK_MS };
    saved.write(sent.value);
  }

  return { secondsLeft, lock, release: () => saved.write(null) };
}
