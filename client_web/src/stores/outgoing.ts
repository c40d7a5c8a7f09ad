/** Background requests of which only the latest under each key matters, such as read reports. */

import { promiseTimeout } from "@vueuse/core";
import type { Connection } from "../protocol/connection";

/** In a busy chat, one request then covers several messages. */
const PAUSE_MS = 500;

export class Outgoing {
  private readonly due = new Map<string, () => Promise<boolean>>();
  private busy = false;

  constructor(private readonly connection: Connection) {
    connection.on("connected", () => void this.drain());
  }

  /** `send` resolves to whether it worked. If the connection drops under it, it runs again. */
  put(key: string, send: () => Promise<boolean>): void {
    this.due.set(key, send);
    queueMicrotask(() => void this.drain());
  }

  private async drain(): Promise<void> {
    if (this.busy) return;
    this.busy = true;
    while (this.due.size && this.connection.online) {
      for (const key of [...this.due.keys()]) await this.run(key);
      await promiseTimeout(PAUSE_MS);
    }
    this.busy = false;
  }

  private async run(key: string): Promise<void> {
    const send = this.due.get(key);
    this.due.delete(key);
    if (!send || (await send()) || this.connection.online) return;
    if (!this.due.has(key)) this.due.set(key, send);
  }
}
