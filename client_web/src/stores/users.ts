/** The profiles of people and bots. */

import type { Connection } from "../protocol/connection";
import type { User } from "../protocol/types";
import { Lookup } from "./lookup";

const PROFILE_FIELD = { displayName: 0, portrait: 1 };

export class Users extends Lookup<User> {
  constructor(
    connection: Connection,
    private readonly userId: string,
    onFetched: () => void,
  ) {
    super(connection, "UPUI", ({ uid }) => uid, onFetched);
  }

  /** By exact id, phone number, e-mail address or name. Null if the search failed. */
  async search(keyword: string): Promise<string[] | null> {
    const reply = await this.connection.request("US", { keyword, fuzzy: 0, page: 0 });
    if (!reply.ok) return null;
    this.learn(reply.value);
    return reply.value.map(({ uid }) => uid);
  }

  async changeOwn(field: keyof typeof PROFILE_FIELD, value: string): Promise<boolean> {
    const done = await this.connection.command("MMI", { type: PROFILE_FIELD[field], value });
    await this.refresh([this.userId]);
    return done;
  }
}
