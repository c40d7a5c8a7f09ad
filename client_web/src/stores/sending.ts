/** What the user has written and the server has not stored: drafts, uploads and the outbox. */

import { shallowReactive } from "vue";
import type { Outbox } from "./outbox";
import type { Entry } from "./timeline";
import type { Attachment, Uploads } from "./uploads";

export interface Draft {
  text: string;
  attachments: Attachment[];
  /** Ids chosen in the mention picker, which tell apart members of the same name. */
  picked: string[];
}

const emptyDraft = (): Draft => ({ text: "", attachments: [], picked: [] });

export class Sending {
  private readonly drafts = new Map<string, Draft>();

  constructor(
    readonly outbox: Outbox,
    readonly uploads: Uploads,
  ) {}

  draft(target: string): Draft {
    const draft = this.drafts.get(target) ?? shallowReactive(emptyDraft());
    this.drafts.set(target, draft);
    return draft;
  }

  clear(draft: Draft): void {
    Object.assign(draft, emptyDraft());
  }

  entries(target: string): Entry[] {
    const own = (localId: string) => ({
      key: `local:${localId}`,
      from: this.outbox.userId,
      localId,
    });
    const unsent = this.outbox
      .messagesTo(target)
      .map(({ localId, content, timestamp, failed }): Entry => {
        return { ...own(localId), state: failed ? "failed" : "sending", content, timestamp };
      });
    const uploading = this.uploads.all
      .filter(({ conversation }) => conversation.target === target)
      .map(({ localId, content, timestamp, progress, failure }): Entry => {
        const state = failure ? "failed" : "uploading";
        return { ...own(localId), state, content, timestamp, progress, failure };
      });
    return [...unsent, ...uploading];
  }

  retry(localId: string): void {
    this.outbox.retry(localId);
    this.uploads.retry(localId);
  }

  discard(localId: string): void {
    this.outbox.remove(localId);
    this.uploads.remove(localId);
  }
}
