/** Follows the user's inbox: a pull from the cursor on connecting, and one for each notice. */

import type { Connection } from "../protocol/connection";
import { compareIds } from "../protocol/ids";
import type { Pull } from "../protocol/types";

export class Inbox {
  constructor(
    private readonly connection: Connection,
    /** The last sequence handed to `onPull`. */
    public cursor: string,
    private readonly onPull: (pull: Pull) => void,
  ) {
    connection.on("connected", ({ messageHead }) => {
      // A cursor past the head means that the server was restored from a backup.
      if (compareIds(this.cursor, messageHead) > 0) this.cursor = "0";
      void this.pull(this.cursor, 0);
    });
    connection.on("MN", ({ messageHead }) => void this.pull(messageHead, 1));
  }

  private async pull(messageId: string, pullType: 0 | 1): Promise<void> {
    const request = { messageId, type: 0, pullType, sendMessageCount: 0 } as const;
    const reply = await this.connection.request("MP", request);
    if (!reply.ok) return;
    if (compareIds(reply.value.current, this.cursor) > 0) this.cursor = reply.value.current;
    this.onPull(reply.value);
  }
}
