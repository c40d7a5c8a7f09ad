/** Friends, their aliases, and friend requests. */

import { computed, shallowReactive, shallowRef } from "vue";
import type { Connection } from "../protocol/connection";
import { STATUS } from "../protocol/frames";
import { REQUEST, type FriendRequest } from "../protocol/types";

export class Contacts {
  /** Each friend's alias, or "". The server lists its bots among them. */
  readonly friends = shallowRef(new Map<string, string>());
  /** Those asked from this page. The server does not list outgoing requests. */
  readonly invited = shallowReactive(new Set<string>());
  readonly pending = computed(() =>
    this.requests.value.filter(
      ({ from, status }) => status === REQUEST.pending && !this.friends.value.has(from),
    ),
  );

  private readonly requests = shallowRef<FriendRequest[]>([]);

  constructor(
    private readonly connection: Connection,
    isGuest: boolean,
  ) {
    for (const event of ["connected", "FN"] as const) {
      connection.on(event, () => void this.fetchFriends());
    }
    for (const event of isGuest ? [] : (["connected", "FRN"] as const)) {
      connection.on(event, () => void this.fetchRequests());
    }
  }

  async invite(userId: string, reason: string): Promise<boolean> {
    const reply = await this.connection.request("FAR", { targetUserId: userId, reason });
    const done = reply.ok || reply.status === STATUS.alreadyRequested;
    if (done) this.invited.add(userId);
    return done;
  }

  async answer(userId: string, answer: "accepted" | "rejected"): Promise<boolean> {
    const request = { targetUid: userId, status: REQUEST[answer] };
    const done = await this.connection.command("FHR", request);
    await this.fetchRequests();
    return done;
  }

  async setAlias(userId: string, alias: string): Promise<boolean> {
    const done = await this.connection.command("FALS", { targetUserId: userId, reason: alias });
    await this.fetchFriends();
    return done;
  }

  private async fetchFriends(): Promise<void> {
    const reply = await this.connection.request("FP", { version: 0 });
    if (!reply.ok) return;
    this.friends.value = new Map(reply.value.map(({ friendUid, alias }) => [friendUid, alias]));
  }

  private async fetchRequests(): Promise<void> {
    const reply = await this.connection.request("FRP", { version: 0 });
    if (reply.ok) this.requests.value = reply.value;
  }
}
