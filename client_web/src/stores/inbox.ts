/** Follows the user's inbox: a pull from the cursor on connecting, and one for each notice. */

import type { Connection } from "../protocol/connection";
import { compareIds } from "../protocol/ids";
import type { Pull } from "../protocol/types";

export class Inbox {
  /** What a device finds at its first connection is history, and is not counted as unread. */
  private historyEnd = "0";

  constructor(
    private readonly connection: Connection,
    /** The last sequence handed to `onPull`. */
    public cursor: string,
    private readonly onPull: (pull: Pull, isNews: boolean) => void,
  ) {
    connection.on("connected", ({ messageHead }) => {
      // A cursor past the head means that the server was restored from a backup.
      if (compareIds(this.cursor, messageHead) > 0) this.cursor = "0";
      if (this.cursor === "0") this.historyEnd = messageHead;
      void this.pull(this.cursor, 0);
    });
    connection.on("MN", ({ messageHead }) => void this.pull(messageHead, 1));
  }

  private async pull(messageId: string, pullType: 0 | 1): Promise<void> {
    const request = { messageId, type: 0, pullType, sendMessageCount: 0 } as const;
    const reply = await this.connection.request("MP", request);
    if (!reply.ok) return;
    const isNews = compareIds(this.cursor, this.historyEnd) >= 0;
    if (compareIds(reply.value.current, this.cursor) > 0) this.cursor = reply.value.current;
    this.onPull(reply.value, isNews);
  }
}
