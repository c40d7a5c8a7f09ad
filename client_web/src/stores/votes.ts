/** The user's thumbs on bots' answers, by the answer's uid. All their devices show the same. */

import { shallowReactive } from "vue";
import type { Connection } from "../protocol/connection";
import type { Thumb, Vote } from "../protocol/types";

export class Votes {
  private readonly stored = shallowReactive(new Map<string, Thumb | null>());
  /** Shown at once, until the server answers. */
  private readonly unconfirmed = shallowReactive(new Map<string, Vote>());
  /** Pushed since the list was asked for, and so no older than it. */
  private readonly pushed = new Set<string>();

  constructor(private readonly connection: Connection) {
    connection.on("connected", () => void this.fetch());
    connection.on("AVN", ({ messageUid, vote }) => {
      this.pushed.add(messageUid);
      this.stored.set(messageUid, vote);
    });
  }

  on(uid: string): Thumb | null {
    const unconfirmed = this.unconfirmed.get(uid);
    return unconfirmed ? unconfirmed.vote : (this.stored.get(uid) ?? null);
  }

  /** Whether the server has it. Its push comes before its reply. */
  async cast(messageUid: string, vote: Thumb | null): Promise<boolean> {
    const cast = { messageUid, vote };
    this.unconfirmed.set(messageUid, cast);
    const done = await this.connection.command("AV", cast);
    if (this.unconfirmed.get(messageUid) === cast) this.unconfirmed.delete(messageUid);
    return done;
  }

  private async fetch(): Promise<void> {
    this.pushed.clear();
    const reply = await this.connection.request("AVP", {});
    if (!reply.ok) return;
    for (const uid of [...this.stored.keys(), ...Object.keys(reply.value)]) {
      if (!this.pushed.has(uid)) this.stored.set(uid, reply.value[uid] ?? null);
    }
  }
}
