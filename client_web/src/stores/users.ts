/** Names and kinds of the people and bots on screen. */

import { shallowReactive } from "vue";
import type { Connection } from "../protocol/connection";
import type { User } from "../protocol/types";

const BATCH_SIZE = 100;

export class Users {
  private readonly known = shallowReactive(new Map<string, User>());
  /** Asked for on this connection. No push announces a new name, so each connection asks afresh. */
  private readonly asked = new Set<string>();

  constructor(
    private readonly connection: Connection,
    saved: User[],
  ) {
    for (const user of saved) this.known.set(user.uid, user);
    connection.on("state", () => this.asked.clear());
  }

  get all(): User[] {
    return [...this.known.values()];
  }

  get(id: string): User | undefined {
    return this.known.get(id);
  }

  async fetch(ids: string[]): Promise<void> {
    const wanted = [...new Set(ids)].filter((id) => !this.asked.has(id));
    for (const id of wanted) this.asked.add(id);
    while (wanted.length) {
      const reply = await this.connection.request("UPUI", wanted.splice(0, BATCH_SIZE));
      if (!reply.ok) continue;
      for (const { uid, displayName, type } of reply.value) {
        this.known.set(uid, { uid, displayName, type });
      }
    }
  }
}
