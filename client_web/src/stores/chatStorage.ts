/** What one login keeps in the browser. */

import type { Conversation, Gap, Group, User } from "../protocol/types";
import type { Summary } from "./conversations";
import type { Unsent } from "./outbox";
import { Saved } from "./saved";

/** One value, so that the cursor is never saved ahead of the list it produced. */
interface Snapshot {
  cursor: string;
  conversations: Summary[];
  users: User[];
  groups: Group[];
  gaps?: Gap[];
}

export class ChatStorage {
  readonly snapshot: Saved<Snapshot>;
  readonly unsent: Saved<Unsent[]>;
  readonly opened: Saved<Conversation>;

  constructor(
    userId: string,
    private readonly isGuest: boolean,
  ) {
    this.snapshot = new Saved(`chats:${userId}`);
    // A guest whose login is replaced keeps what they had typed.
    this.unsent = new Saved(isGuest ? "guest-outbox" : `outbox:${userId}`, "tab");
    this.opened = new Saved(`opened:${userId}`, "tab");
  }

  clear(): void {
    this.snapshot.write(null);
    this.opened.write(null);
    if (!this.isGuest) this.unsent.write(null);
  }
}
