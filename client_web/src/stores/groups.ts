/** Groups' names and members, and the changes a member can make. */

import { shallowReactive } from "vue";
import type { Connection } from "../protocol/connection";
import { ROLE, type Group, type Member } from "../protocol/types";
import { Lookup } from "./lookup";

const NAME_FIELD = 0;

export class Groups extends Lookup<Group> {
  private readonly rosters = shallowReactive(new Map<string, Member[]>());

  constructor(
    connection: Connection,
    private readonly userId: string,
    onFetched: () => void,
  ) {
    super(connection, "GPGI", ({ target }) => target, onFetched);
  }

  /** Undefined until `load`. Empty once the user has left, by whatever way. */
  members(groupId: string): Member[] | undefined {
    return this.rosters.get(groupId);
  }

  hasEnded(groupId: string): boolean {
    return this.members(groupId)?.length === 0;
  }

  ownRole(groupId: string): number | undefined {
    return this.members(groupId)?.find(({ memberId }) => memberId === this.userId)?.type;
  }

  moderates(groupId: string): boolean {
    const role = this.ownRole(groupId);
    return role === ROLE.owner || role === ROLE.manager;
  }

  async load(groupId: string): Promise<void> {
    void this.refresh([groupId]);
    const reply = await this.connection.request("GPGM", { groupId, version: 0 });
    if (reply.ok) this.rosters.set(groupId, reply.value);
  }

  /** A notice has come, so what is held may be out of date. */
  changed(groupId: string): void {
    void (this.rosters.has(groupId) ? this.load(groupId) : this.refresh([groupId]));
  }

  /** Returns the new group's id, or null if it was not made. */
  async create(name: string, userIds: string[]): Promise<string | null> {
    const groupMembers = [{ memberId: this.userId, type: ROLE.owner }, ...asMembers(userIds)];
    const groupInfo = { name, type: 0 } as const;
    const reply = await this.connection.request("GC", { groupInfo, groupMembers });
    if (!reply.ok) return null;
    this.learn([{ target: reply.value.groupId, name, portrait: "" }]);
    return reply.value.groupId;
  }

  add(groupId: string, userIds: string[]): Promise<boolean> {
    return this.connection.command("GAM", { groupId, groupMembers: asMembers(userIds) });
  }

  remove(groupId: string, userId: string): Promise<boolean> {
    return this.connection.command("GKM", { groupId, memberIds: [userId] });
  }

  rename(groupId: string, name: string): Promise<boolean> {
    return this.connection.command("GMI", { groupId, type: NAME_FIELD, value: name });
  }

  async end(groupId: string, how: "leave" | "dissolve"): Promise<boolean> {
    const done = await this.connection.command(how === "leave" ? "GQ" : "GD", { groupId });
    if (done) this.rosters.set(groupId, []);
    return done;
  }
}

function asMembers(userIds: string[]): Member[] {
  return userIds.map((memberId) => ({ memberId, type: ROLE.member }));
}
