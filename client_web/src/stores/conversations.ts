/** The conversation list: each chat's last message and unread count. */

import { computed, shallowReactive } from "vue";
import { compareIds } from "../protocol/ids";
import type { Content, Message } from "../protocol/types";

const PREVIEW_LENGTH = 200;

export interface Summary {
  target: string;
  unread: number;
  last?: { uid: string; from: string; timestamp: number; content: Content };
}

export class Conversations {
  private readonly summaries = shallowReactive(new Map<string, Summary>());

  /** Latest first; chats with no messages follow, in the order they were listed. */
  readonly all = computed(() =>
    [...this.summaries.values()].sort((a, b) => compareIds(lastUid(b), lastUid(a))),
  );
  readonly unread = computed(() => this.all.value.reduce((sum, { unread }) => sum + unread, 0));

  list(target: string): void {
    if (!this.summaries.has(target)) this.summaries.set(target, { target, unread: 0 });
  }

  /** A message no newer than the last changes nothing, so a replay is never counted twice. */
  note(target: string, message: Message, effect: "count" | "clear" | "keep"): void {
    const { messageId: uid, from, timestamp } = message;
    const known = this.summaries.get(target);
    if (compareIds(uid, lastUid(known)) <= 0) return;
    const content = {
      type: message.content.type,
      searchableContent: message.content.searchableContent.slice(0, PREVIEW_LENGTH),
      content: message.content.content?.slice(0, PREVIEW_LENGTH),
    };
    const unread = effect === "clear" ? 0 : (known?.unread ?? 0) + Number(effect === "count");
    this.summaries.set(target, { target, unread, last: { uid, from, timestamp, content } });
  }

  markRead(target: string): void {
    const summary = this.summaries.get(target);
    if (summary?.unread) this.summaries.set(target, { ...summary, unread: 0 });
  }

  /**
   * Takes in a saved list, perhaps another tab's: the newer message wins, and so does "read".
   * Returns whether anything changed.
   */
  merge(saved: Summary[]): boolean {
    let changed = false;
    for (const summary of saved) {
      const known = this.summaries.get(summary.target);
      const order = compareIds(lastUid(summary), lastUid(known));
      if (!known || order > 0 || (order === 0 && summary.unread < known.unread)) {
        this.summaries.set(summary.target, summary);
        changed = true;
      }
    }
    return changed;
  }
}

function lastUid(summary: Summary | undefined): string {
  return summary?.last?.uid ?? "0";
}
