/** Shares each chat's marks between a user's devices, as settings that other clients ignore. */

import type { Connection } from "../protocol/connection";
import { compareIds } from "../protocol/ids";
import type { Conversation } from "../protocol/types";
import type { Conversations, Marks } from "./conversations";
import { Outgoing } from "./outgoing";

const SCOPES: Record<keyof Marks, number> = { read: 1000, hidden: 1001 };
const MARKS = Object.keys(SCOPES) as (keyof Marks)[];

export class SharedMarks {
  /** Settles once this connection has the server's marks. */
  fetched = Promise.resolve();

  /** What the server holds, by scope and key. */
  private readonly stored = new Map<string, string>();
  private readonly outgoing: Outgoing;
  private version = 0;

  constructor(
    private readonly connection: Connection,
    private readonly conversations: Conversations,
    private readonly onFetched: () => void,
  ) {
    connection.on("connected", () => {
      this.fetched = this.fetchAndRepair();
    });
    connection.on("UN", () => void this.fetch());
    this.outgoing = new Outgoing(connection);
  }

  /** Moves the chat's marks up to those of the other devices. */
  apply(conversation: Conversation): void {
    for (const mark of MARKS) {
      this.conversations.mark(conversation, mark, this.storedMark(conversation, mark));
    }
  }

  /** Tells the other devices, unless they are further on by the time its turn comes. */
  share(conversation: Conversation, mark: keyof Marks): void {
    const [scope, key] = [SCOPES[mark], keyOf(conversation)];
    this.outgoing.put(`${scope} ${key}`, async () => {
      await this.fetched;
      const value = this.conversations.list(conversation)[mark];
      if (compareIds(value, this.storedMark(conversation, mark)) <= 0) return true;
      return this.connection.command("UP", { scope, key, value });
    });
  }

  private storedMark(conversation: Conversation, mark: keyof Marks): string {
    return this.stored.get(`${SCOPES[mark]} ${keyOf(conversation)}`) ?? "0";
  }

  /** A page that closed just after a chat was read may not have shared that. */
  private async fetchAndRepair(): Promise<void> {
    await this.fetch();
    for (const { conversation } of this.conversations.all.value) {
      for (const mark of MARKS) this.share(conversation, mark);
    }
  }

  private async fetch(): Promise<void> {
    const reply = await this.connection.request("UG", { version: this.version });
    if (!reply.ok) return;
    for (const { scope, key, value, updateDt } of reply.value) {
      this.version = Math.max(this.version, updateDt);
      if (/^\d+$/.test(value)) this.stored.set(`${scope} ${key}`, value);
    }
    const changed = new Set(reply.value.map(({ key }) => key));
    for (const { conversation } of this.conversations.all.value) {
      if (!changed.has(keyOf(conversation))) continue;
      this.apply(conversation);
      // Two devices can write at once, and the one that is behind may land last.
      for (const mark of MARKS) this.share(conversation, mark);
    }
    this.onFetched();
  }
}

function keyOf({ conversationType, line, target }: Conversation): string {
  return `${conversationType}-${line}-${target}`;
}
