/**
 * Lets a hidden tab give up its stream to one that was looked at later. A browser allows six
 * connections to a server, so a stream in every tab would soon stall them all, and each would ring.
 */

import { session } from "../session";

/** Longer than a holder's time between two events. */
const PRESUMED_GONE_MS = 150_000;

interface Word {
  seenAt: number;
  /** For the tab's title. Null from a tab that is closing. */
  attention: number | null;
}

interface Holder {
  hold: () => void;
  rest: (attention: number) => void;
}

/** Calls `hold` at once. Gives the function with which the holder reports each event. */
export function shareAmongTabs(stop: AbortSignal, { hold, rest }: Holder) {
  const channel = new BroadcastChannel(`feida-desk:${session.server.base.pathname}`);
  const now = () => Date.now() + Math.random();
  let seenAt = document.hidden ? Math.random() : now();
  let timer: number | undefined;

  const report = (attention: number | null) => channel.postMessage({ seenAt, attention });
  function wake(): void {
    clearTimeout(timer);
    if (!document.hidden) seenAt = now();
    hold();
  }

  channel.onmessage = ({ data }: MessageEvent<Word>) => {
    if (data.attention === null) {
      wake();
    } else if (document.hidden && data.seenAt > seenAt) {
      rest(data.attention);
      clearTimeout(timer);
      timer = window.setTimeout(wake, PRESUMED_GONE_MS);
    }
  };
  document.addEventListener(
    "visibilitychange",
    () => {
      if (!document.hidden) wake();
    },
    { signal: stop },
  );
  addEventListener("pagehide", () => report(null), { signal: stop });
  stop.addEventListener("abort", () => {
    clearTimeout(timer);
    channel.close();
  });
  hold();
  return report;
}
