/** The chats that a pull cut short. Each is read far enough to list it with the right unread count. */

import { promiseTimeout } from "@vueuse/core";
import type { Connection, Reply } from "../protocol/connection";
import { LATEST, readHistory } from "../protocol/history";
import { compareIds } from "../protocol/ids";
import type { Gap, Message } from "../protocol/types";
import { MAX_UNREAD, type Conversations } from "./conversations";

/** A gap's `beforeUid` when the pull held nothing of that chat. */
const NOTHING_DELIVERED = "9223372036854775807";
const AT_ONCE = 10;
/** The server limits reads of history, and some must be left for the chats that the user opens. */
const UNPACED = 100;
const PAUSE_MS = 1500;

export class Gaps {
  private isCounting = false;

  constructor(
    private readonly connection: Connection,
    private readonly conversations: Conversations,
    /** Saved with the cursor, since no later pull names them again. */
    public uncounted: Gap[],
    private readonly onRead: (messages: Message[]) => void,
  ) {}

  /** Goes on until all are counted or the connection drops. Harmless to repeat. */
  async count(): Promise<void> {
    if (this.isCounting) return;
    this.isCounting = true;
    for (let done = AT_ONCE; this.connection.online; done += AT_ONCE) {
      this.uncounted = this.uncounted.filter((gap) => this.mayHideUnread(gap));
      if (!this.uncounted.length) break;
      const some = this.uncounted.slice(0, AT_ONCE);
      const replies = await Promise.all(some.map((gap) => this.read(gap)));
      if (replies.some((reply) => !reply.ok && reply.reason === "disconnected")) break;
      this.uncounted = this.uncounted.filter((gap) => !some.includes(gap));
      this.onRead(replies.flatMap((reply) => (reply.ok ? reply.value.reverse() : [])));
      if (done >= UNPACED) await promiseTimeout(PAUSE_MS);
    }
    this.isCounting = false;
  }

  private read({ conversation, beforeUid }: Gap): Promise<Reply<Message[]>> {
    const before = beforeUid === NOTHING_DELIVERED ? LATEST : beforeUid;
    return readHistory(this.connection, conversation, before, MAX_UNREAD);
  }

  private mayHideUnread({ conversation, beforeUid }: Gap): boolean {
    const { read = "0", unread = [] } = this.conversations.get(conversation.target) ?? {};
    const counted = unread.filter((uid) => compareIds(uid, beforeUid) >= 0).length;
    return compareIds(read, beforeUid) < 0 && counted < MAX_UNREAD;
  }
}
