/** The desk's stream of changes, which is also how the server knows that someone is here. */

import { addressOf, send } from "../api";
import { eventsOf } from "../events";
import type { DeskEvent } from "./types";

/** The server writes every five seconds. */
const SILENT_MS = 20_000;
const SHORTEST_RUN_MS = 2000;
const FIRST_PAUSE_MS = 500;
const LONGEST_PAUSE_MS = 8000;

interface Listener {
  onEvent: (event: DeskEvent) => void;
  onLost: () => void;
}

/** Connects again and again, until `stop` aborts. */
export async function followStream(stop: AbortSignal, listener: Listener): Promise<void> {
  const isStopped = () => stop.aborted;
  let pause = FIRST_PAUSE_MS;
  while (!isStopped()) {
    const started = Date.now();
    const hasEnded = await readOnce(stop, listener).then(
      () => true,
      () => false,
    );
    if (isStopped()) return;
    if (Date.now() - started > SHORTEST_RUN_MS) {
      pause = FIRST_PAUSE_MS;
      // The server ends it now and then. A timer could take a minute in a background tab.
      if (hasEnded) continue;
    }
    listener.onLost();
    await sleepWhileOffline(pause * (0.5 + Math.random()));
    pause = Math.min(2 * pause, LONGEST_PAUSE_MS);
  }
}

async function readOnce(stop: AbortSignal, { onEvent }: Listener): Promise<void> {
  const own = new AbortController();
  const end = () => own.abort();
  stop.addEventListener("abort", end, { signal: own.signal });
  addEventListener("offline", end, { signal: own.signal });
  let silence = setTimeout(end, SILENT_MS);
  const heard = () => {
    clearTimeout(silence);
    silence = setTimeout(end, SILENT_MS);
  };
  try {
    const response = await send(addressOf("desk/stream"), { signal: own.signal });
    for await (const event of eventsOf<DeskEvent>(response, heard)) onEvent(event);
  } finally {
    clearTimeout(silence);
    end();
  }
}

function sleepWhileOffline(ms: number): Promise<void> {
  return new Promise((resolve) => {
    const wake = () => {
      removeEventListener("online", wake);
      resolve();
    };
    addEventListener("online", wake);
    setTimeout(wake, ms);
  });
}
