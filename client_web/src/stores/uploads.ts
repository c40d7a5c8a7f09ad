/** Files on their way to the server. They go one at a time, and each then joins the outbox. */

import { shallowReactive } from "vue";
import type { Connection } from "../protocol/connection";
import { MEDIA_TYPE, type Content } from "../protocol/content";
import { newLocalMessageId } from "../protocol/ids";
import type { Media, UploadFailure } from "../protocol/media";
import type { Conversation } from "../protocol/types";
import type { Outbox } from "./outbox";

export interface Attachment {
  file: File;
  /** The message, still without its address. */
  content: Content;
}

export interface Upload extends Attachment {
  localId: string;
  conversation: Conversation;
  timestamp: number;
  progress: number;
  failure?: UploadFailure;
  cancel: AbortController;
}

export class Uploads {
  private readonly uploads = shallowReactive(new Map<string, Upload>());
  private queue = Promise.resolve();

  constructor(
    connection: Connection,
    private readonly media: Media,
    private readonly outbox: Outbox,
  ) {
    connection.on("connected", () => {
      for (const { localId, failure } of this.all)
        if (failure === "interrupted") this.retry(localId);
    });
  }

  get all(): Upload[] {
    return [...this.uploads.values()];
  }

  send(conversation: Conversation, attachment: Attachment): void {
    const localId = newLocalMessageId();
    const start = { timestamp: Date.now(), progress: 0, cancel: new AbortController() };
    const upload = shallowReactive({ ...attachment, ...start, localId, conversation });
    this.uploads.set(localId, upload);
    this.enqueue(upload);
  }

  retry(localId: string): void {
    const upload = this.uploads.get(localId);
    if (!upload?.failure) return;
    upload.failure = undefined;
    upload.progress = 0;
    this.enqueue(upload);
  }

  remove(localId: string): void {
    this.uploads.get(localId)?.cancel.abort();
    this.uploads.delete(localId);
  }

  private enqueue(upload: Upload): void {
    this.queue = this.queue.then(() => this.transmit(upload));
  }

  private async transmit(upload: Upload): Promise<void> {
    const { file, content, conversation, localId } = upload;
    const result = await this.media.upload(file, content.mediaType ?? MEDIA_TYPE.file, {
      signal: upload.cancel.signal,
      onProgress: (fraction) => (upload.progress = fraction),
    });
    if (!result.ok) {
      upload.failure = result.reason;
    } else if (this.uploads.delete(localId)) {
      this.outbox.send(conversation, { ...content, remoteMediaUrl: result.url }, localId);
    }
  }
}
