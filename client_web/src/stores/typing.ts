/** Who is typing where, and the user's own signal. */

import { shallowReactive } from "vue";
import type { Connection } from "../protocol/connection";
import { TYPING } from "../protocol/content";
import { chatOf, type Conversation } from "../protocol/types";

const SIGNAL_EVERY_MS = 4_000;
const SHOWN_FOR_MS = 6_000;
/** "0" is text, as against recording a voice message or choosing a file. */
const TYPING_TEXT = { type: TYPING, searchableContent: "", content: "0" };

export class Typing {
  private readonly typists = shallowReactive(
    new Map<string, { target: string; userId: string; timer: number }>(),
  );
  private readonly lastSignal = new Map<string, number>();

  constructor(
    private readonly connection: Connection,
    private readonly userId: string,
  ) {
    connection.on("transparent", ({ messageResponseList }) => {
      for (const message of messageResponseList) {
        if (message.content.type !== TYPING || message.from === userId) continue;
        const conversation = chatOf(message, userId);
        if (conversation) this.start(conversation.target, message.from);
      }
    });
  }

  who(target: string): string[] {
    return [...this.typists.values()].flatMap((each) =>
      each.target === target ? each.userId : [],
    );
  }

  /** Call on every keystroke. */
  signal(conversation: Conversation): void {
    const now = performance.now();
    if (now - (this.lastSignal.get(conversation.target) ?? -Infinity) < SIGNAL_EVERY_MS) return;
    this.lastSignal.set(conversation.target, now);
    const message = { from: this.userId, localMessageId: "0", content: TYPING_TEXT };
    void this.connection.request("MS", { ...conversation, ...message });
  }

  /** Their message has come. */
  stop(target: string, userId: string): void {
    const key = `${target} ${userId}`;
    clearTimeout(this.typists.get(key)?.timer);
    this.typists.delete(key);
    if (userId === this.userId) this.lastSignal.delete(target);
  }

  private start(target: string, userId: string): void {
    const key = `${target} ${userId}`;
    clearTimeout(this.typists.get(key)?.timer);
    const timer = setTimeout(() => this.stop(target, userId), SHOWN_FOR_MS);
    this.typists.set(key, { target, userId, timer });
  }
}
