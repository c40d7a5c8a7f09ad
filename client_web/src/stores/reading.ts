/** The chat that the user can see right now, and all that follows from having seen it. */

import { isNotice } from "../protocol/content";
import type { Conversation } from "../protocol/types";
import type { Conversations, Marks } from "./conversations";
import type { Messages } from "./messages";
import type { Reporter } from "./reporter";
import type { SharedMarks } from "./sharedMarks";

export class Reading {
  watched: Conversation | null = null;

  constructor(
    private readonly userId: string,
    private readonly conversations: Conversations,
    private readonly messages: Messages,
    private readonly marks: SharedMarks | null,
    private readonly reporter: Reporter,
    private readonly isBot: (userId: string) => boolean,
  ) {}

  /** Counts the watched chat as read. Returns whether its mark moved. Harmless to repeat. */
  readWatched(): boolean {
    if (!this.watched) return false;
    const seen = this.messages
      .timeline(this.watched)
      .entries.value.filter(({ from, content }) => from !== this.userId && !isNotice(content));
    if (!this.isBot(this.watched.target)) this.reporter.read(this.watched, seen);
    return this.markToEnd(this.watched, "read");
  }

  /** Takes a chat off the list, on every device, until its next message. */
  hide(conversation: Conversation): void {
    this.markToEnd(conversation, "hidden");
    this.conversations.unlistIfEmpty(conversation.target);
  }

  private markToEnd(conversation: Conversation, mark: keyof Marks): boolean {
    const uid = this.conversations.get(conversation.target)?.last?.uid;
    if (!uid || !this.conversations.mark(conversation, mark, uid)) return false;
    this.marks?.share(conversation, mark);
    return true;
  }
}
