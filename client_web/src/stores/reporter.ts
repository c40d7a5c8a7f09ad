/** Tells senders that their messages have arrived, and that they have been read. */

import type { Connection } from "../protocol/connection";
import { isGroup, type Conversation } from "../protocol/types";
import { Outgoing } from "./outgoing";

interface Said {
  from: string;
  timestamp: number;
}

export class Reporter {
  /** By chat and sender, the newest message reported as read. */
  private readonly reported = new Map<string, number>();
  /** By chat, the senders whose report has not gone yet. */
  private readonly owed = new Map<string, Set<string>>();
  private readonly outgoing: Outgoing;

  constructor(private readonly connection: Connection) {
    this.outgoing = new Outgoing(connection);
  }

  delivered({ from, timestamp }: Said): void {
    const request = { target: from, date: dateAfter(timestamp) };
    this.outgoing.put(`delivered ${from}`, () => this.connection.command("MDR", request));
  }

  /** Harmless to repeat. `seen` is other people's messages, oldest first. */
  read(conversation: Conversation, seen: Said[]): void {
    const { target, line, conversationType: type } = conversation;
    const owed = this.owed.get(target) ?? new Set();
    this.owed.set(target, owed);
    for (const { from, timestamp } of seen) {
      if (timestamp <= (this.reported.get(`${target} ${from}`) ?? 0)) continue;
      this.reported.set(`${target} ${from}`, timestamp);
      owed.add(from);
    }
    if (!owed.size) return;
    const date = dateAfter(seen.at(-1)?.timestamp ?? 0);
    this.outgoing.put(`read ${target}`, async () => {
      const senders = [...owed];
      owed.clear();
      const tos = isGroup(conversation) ? senders : [];
      const done = await this.connection.command("MRR", { target, line, type, date, tos });
      if (!done && !this.connection.online) for (const sender of senders) owed.add(sender);
      return done;
    });
  }
}

/** A report covers what is strictly older, and this device's clock may be slow. */
function dateAfter(timestamp: number): number {
  return Math.max(Date.now(), timestamp + 1);
}
