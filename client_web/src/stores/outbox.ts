/** Messages the server has not acknowledged. Sending is idempotent, so in doubt they go again. */

import { shallowRef } from "vue";
import type { Connection } from "../protocol/connection";
import type { Content } from "../protocol/content";
import { newLocalMessageId } from "../protocol/ids";
import type { Conversation, Message } from "../protocol/types";
import type { Saved } from "./saved";

export interface Unsent {
  localId: string;
  conversation: Conversation;
  content: Content;
  timestamp: number;
  /** The server refused it; only the user sends it again. */
  failed: boolean;
}

export class Outbox {
  private readonly unsent = shallowRef<Unsent[]>([]);

  constructor(
    readonly userId: string,
    private readonly connection: Connection,
    private readonly saved: Saved<Unsent[]>,
    private readonly onStored: (message: Message) => void,
  ) {
    this.unsent.value = saved.read() ?? [];
    connection.on("connected", () => {
      for (const message of this.unsent.value) if (!message.failed) void this.transmit(message);
    });
  }

  messagesTo(target: string): Unsent[] {
    return this.unsent.value.filter((message) => message.conversation.target === target);
  }

  send(conversation: Conversation, content: Content, localId = newLocalMessageId()): void {
    this.enqueue({ localId, conversation, content, timestamp: Date.now(), failed: false });
  }

  retry(localId: string): void {
    const message = this.unsent.value.find((unsent) => unsent.localId === localId);
    if (!message?.failed) return;
    this.remove(localId);
    this.enqueue({ ...message, failed: false });
  }

  remove(localId: string): void {
    const rest = this.unsent.value.filter((message) => message.localId !== localId);
    if (rest.length < this.unsent.value.length) this.keep(rest);
  }

  private enqueue(message: Unsent): void {
    this.keep([...this.unsent.value, message]);
    void this.transmit(message);
  }

  private async transmit(message: Unsent): Promise<void> {
    const request = {
      ...message.conversation,
      from: this.userId,
      localMessageId: message.localId,
      content: message.content,
    };
    const reply = await this.connection.request("MS", request);
    if (reply.ok) {
      this.onStored({ ...request, ...reply.value });
    } else if (reply.reason === "refused") {
      this.keep(
        this.unsent.value.map((each) => (each === message ? { ...each, failed: true } : each)),
      );
    }
  }

  private keep(messages: Unsent[]): void {
    this.unsent.value = messages;
    this.saved.write(messages.length ? messages : null);
  }
}
