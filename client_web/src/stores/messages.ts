/** The one way in for stored messages, and the chats they are filed under. */

import { withoutRepeats } from "../protocol/answers";
import type { Connection } from "../protocol/connection";
import { isShown, recalledContent, type Content } from "../protocol/content";
import { chatOf, groupChat, singleChat } from "../protocol/types";
import type { Conversation, Gap, Message } from "../protocol/types";
import type { Conversations } from "./conversations";
import { Outgoing } from "./outgoing";
import type { Sending } from "./sending";
import { Timeline } from "./timeline";

/** Time for the server to reopen the streams that outlived a connection. */
const REOPEN_WITHIN_MS = 4000;

export class Messages {
  private readonly timelines = new Map<string, Timeline>();
  /** A reply that was under way when a message was recalled still holds its words. */
  private readonly recalled = new Map<string, Content>();
  private readonly stops: Outgoing;
  private reopenTimer?: number;

  constructor(
    private readonly connection: Connection,
    private readonly userId: string,
    private readonly conversations: Conversations,
    private readonly sending: Sending,
    private readonly onChange: (chats: Conversation[]) => void,
  ) {
    this.stops = new Outgoing(connection);
    connection.on("SAI", (frame) => {
      this.timeline(frame.g ? groupChat(frame.g) : singleChat(frame.t)).stream(frame);
    });
    connection.on("RMN", ({ messageUid, fromUser }) => this.withdraw(messageUid, fromUser));
    connection.on("state", () => this.onLineChanged());
  }

  timeline(conversation: Conversation): Timeline {
    const { target } = conversation;
    let timeline = this.timelines.get(target);
    if (!timeline) {
      const unsent = () => this.sending.entries(target);
      timeline = new Timeline(conversation, this.connection, unsent, (page) => this.file(page));
      this.timelines.set(target, timeline);
    }
    return timeline;
  }

  /** Takes messages that were pulled, read from history or just acknowledged. */
  file(messages: Message[]): void {
    const chats = new Map<string, Conversation>();
    for (const each of messages) {
      const recalled = this.recalled.get(each.messageId);
      const message = recalled ? { ...each, content: recalled } : withoutRepeats(each);
      const conversation = chatOf(message, this.userId);
      if (!conversation || !isShown(message.content)) continue;
      if (message.localMessageId) this.sending.outbox.remove(message.localMessageId);
      this.timelines.get(conversation.target)?.add(message);
      this.conversations.note(conversation, message);
      chats.set(conversation.target, conversation);
    }
    this.onChange([...chats.values()]);
  }

  async recall(uid: string): Promise<boolean> {
    const done = await this.connection.command("MR", { messageUid: uid });
    if (done) this.withdraw(uid, this.userId);
    return done;
  }

  /** Ends answers early. Asked for while offline, it is done on reconnecting. */
  stop(turns: string[]): void {
    for (const turn of turns) this.stops.put(turn, () => this.connection.command("SAS", { turn }));
  }

  /** Call before filing the pull, so that what it holds is not joined to what went before. */
  noteGap({ conversation }: Gap): void {
    this.timelines.get(conversation.target)?.markStale();
  }

  private onLineChanged(): void {
    clearTimeout(this.reopenTimer);
    for (const timeline of this.timelines.values()) {
      timeline.markStale();
      timeline.breakStreams();
    }
    if (!this.connection.online) return;
    this.reopenTimer = setTimeout(() => {
      for (const timeline of this.timelines.values()) timeline.dropBrokenStreams();
    }, REOPEN_WITHIN_MS);
  }

  private withdraw(uid: string, operator: string): void {
    const content = recalledContent(operator);
    this.recalled.set(uid, content);
    for (const timeline of this.timelines.values()) timeline.replace(uid, content);
    this.conversations.recall(uid, content);
    this.onChange([]);
  }
}
