/**
 * The conversation list: each chat's last message and what is unread in it.
 *
 * Unread is whatever others wrote after the chat's read mark. Messages and marks may therefore
 * arrive in any order, and more than once, with the same result on every device.
 */

import { computed, shallowReactive } from "vue";
import { isGroupNotice, isNotice, mentions, type Content } from "../protocol/content";
import { compareIds } from "../protocol/ids";
import { isGroup, type Conversation, type Message } from "../protocol/types";

const PREVIEW_LENGTH = 200;
/** Counting stops here. A badge shows this as "99+". */
export const MAX_UNREAD = 100;

/** Uids. Nothing up to `read` is unread, and a chat is listed once it goes past `hidden`. */
export interface Marks {
  read: string;
  hidden: string;
}

export interface Summary extends Marks {
  conversation: Conversation;
  last?: { uid: string; from: string; timestamp: number; content: Content };
  /** Uids, oldest first. */
  unread: string[];
  mentions: string[];
}

export class Conversations {
  private readonly summaries = shallowReactive(new Map<string, Summary>());

  /** Latest first; chats with no messages follow, in the order they were listed. */
  readonly all = computed(() =>
    [...this.summaries.values()].sort((a, b) => compareIds(lastUid(b), lastUid(a))),
  );
  readonly shown = computed(() =>
    this.all.value.filter(
      (summary) => summary.hidden === "0" || compareIds(lastUid(summary), summary.hidden) > 0,
    ),
  );
  readonly unread = computed(() =>
    this.shown.value.reduce((sum, { unread }) => sum + unread.length, 0),
  );

  constructor(
    private readonly userId: string,
    saved: Summary[],
  ) {
    for (const summary of saved) this.keep(summary);
  }

  get(target: string): Summary | undefined {
    return this.summaries.get(target);
  }

  list(conversation: Conversation): Summary {
    const empty = { conversation, read: "0", hidden: "0", unread: [], mentions: [] };
    return this.get(conversation.target) ?? this.keep(empty);
  }

  /** Undoes `list`. A chat with messages stays. */
  unlistIfEmpty(target: string): void {
    if (!this.get(target)?.last) this.summaries.delete(target);
  }

  note(conversation: Conversation, { messageId: uid, from, timestamp, content }: Message): void {
    const summary = { ...this.list(conversation) };
    if (compareIds(uid, lastUid(summary)) >= 0) {
      summary.last = { uid, from, timestamp, content: abridged(content) };
    }
    const said = !isNotice(content);
    // Whoever writes in a chat has seen it, even from a client that keeps no marks.
    if (said && from === this.userId) summary.read = later(summary.read, uid);
    const mentioned = said && isGroup(conversation) && mentions(content, this.userId);
    summary.unread = including(summary.unread, uid, said);
    summary.mentions = including(summary.mentions, uid, mentioned);
    this.keep(summary);
  }

  recall(uid: string, content: Content): void {
    for (const { last, ...summary } of this.summaries.values()) {
      if (last?.uid !== uid && ![...summary.unread, ...summary.mentions].includes(uid)) continue;
      this.keep({
        ...summary,
        last: last?.uid === uid ? { ...last, content } : last,
        unread: including(summary.unread, uid, false),
        mentions: including(summary.mentions, uid, false),
      });
    }
  }

  /** Marks only move forwards. Returns whether this one moved. */
  mark(conversation: Conversation, mark: keyof Marks, uid: string): boolean {
    const summary = this.list(conversation);
    if (compareIds(uid, summary[mark]) <= 0) return false;
    this.keep({ ...summary, [mark]: uid });
    return true;
  }

  /** Takes in what another tab read or sent. Returns whether anything changed. */
  merge(others: Summary[]): boolean {
    let changed = false;
    for (const { conversation, last, read, hidden } of others) {
      const known = this.list(conversation);
      if (last && compareIds(last.uid, lastUid(known)) > 0) {
        this.keep({ ...known, last });
        changed = true;
      }
      if (this.mark(conversation, "read", read)) changed = true;
      if (this.mark(conversation, "hidden", hidden)) changed = true;
    }
    return changed;
  }

  private keep(summary: Summary): Summary {
    const unread = (uids: string[]) =>
      uids.filter((uid) => compareIds(uid, summary.read) > 0).slice(-MAX_UNREAD);
    const kept = { ...summary, unread: unread(summary.unread), mentions: unread(summary.mentions) };
    this.summaries.set(summary.conversation.target, kept);
    return kept;
  }
}

function lastUid(summary: Summary): string {
  return summary.last?.uid ?? "0";
}

function later(a: string, b: string): string {
  return compareIds(a, b) > 0 ? a : b;
}

function including(uids: string[], uid: string, wanted: boolean): string[] {
  const others = uids.filter((other) => other !== uid);
  return wanted ? [...others, uid].sort(compareIds) : others;
}

function abridged(content: Content): Content {
  return {
    type: content.type,
    searchableContent: content.searchableContent.slice(0, PREVIEW_LENGTH),
    content: content.content?.slice(0, PREVIEW_LENGTH),
    binaryContent: isGroupNotice(content) ? content.binaryContent : undefined,
  };
}
