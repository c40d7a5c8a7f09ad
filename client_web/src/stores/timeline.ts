/**
 * One chat's bubbles: stored messages, answers still streaming, and messages not yet acknowledged.
 *
 * A bubble keeps one key from its first appearance to its stored form (the local id for the user's
 * own message, the turn for an answer), so the page updates it in place and never holds it twice.
 */

import { computed, ref, shallowReactive } from "vue";
import type { Connection } from "../protocol/connection";
import { textContent, type Content } from "../protocol/content";
import { LATEST, readHistory } from "../protocol/history";
import { compareIds } from "../protocol/ids";
import type { UploadFailure } from "../protocol/media";
import { isGroup } from "../protocol/types";
import type { AnswerDetails, Conversation, Message, StreamFrame } from "../protocol/types";

const PAGE_SIZE = 30;

interface Stream {
  id: string;
  /** All the text since its opening frame. */
  written: string;
  /** `broken` from the loss of the connection until the server opens it again. */
  state: "open" | "closed" | "broken";
}

export interface Entry extends AnswerDetails {
  key: string;
  state: "uploading" | "sending" | "failed" | "streaming" | "stored";
  from: string;
  timestamp: number;
  content: Content;
  uid?: string;
  turn?: string;
  staff?: string;
  notice?: string;
  stream?: Stream;
  localId?: string;
  /** Of an upload, from 0 to 1. */
  progress?: number;
  failure?: UploadFailure;
}

export class Timeline {
  readonly history = ref<"idle" | "loading" | "failed">("idle");
  /** True once history has been read back to the chat's first message. */
  readonly complete = ref(false);
  readonly entries = computed(() => this.inOrder());

  private readonly held = shallowReactive(new Map<string, Entry>());
  /** The oldest uid that history has reached. Anything older waits for its page. */
  private floor = LATEST;
  /** Set while messages after this uid may be missing. */
  private unsureAfter: string | null = "0";

  constructor(
    readonly conversation: Conversation,
    private readonly connection: Connection,
    private readonly unsent: () => Entry[],
    private readonly onHistory: (messages: Message[]) => void,
  ) {}

  add(message: Message): void {
    const { messageId: uid, from, timestamp, content, turn, citations, choices, stopped } = message;
    const { staff, notice } = message;
    const answer = { turn, citations, choices, stopped, staff, notice };
    const key = this.keyOf(message);
    for (const fragment of message.fragments ?? []) this.held.delete(`turn:${fragment}`);
    if (this.complete.value || compareIds(uid, this.floor) >= 0) {
      this.held.set(key, { key, state: "stored", uid, from, timestamp, content, ...answer });
    } else {
      this.held.delete(key);
    }
  }

  replace(uid: string, content: Content): void {
    for (const entry of this.held.values()) {
      if (entry.uid === uid) this.held.set(entry.key, { ...entry, content });
    }
  }

  stream({ i: id, d: delta = "", f: last, t: from }: StreamFrame): void {
    const turn = id.replace(/\..*/, "");
    const key = `turn:${turn}`;
    const bubble = this.held.get(key);
    if (bubble?.state === "stored") return;
    const same = bubble?.stream?.id === id ? bubble : undefined;
    // After a reconnect the server closes streams that this page never saw open.
    if (last && !delta && !same) return;
    const opens = !last && !delta;
    // A bot writes one answer at a time in a chat, so any other of its streams is over.
    if (opens) this.dropBrokenStreams((other) => other.from === from && other.key !== key);
    const written = opens ? "" : (same?.stream?.written ?? "") + delta;
    if (last && !written) {
      this.held.delete(key);
      return;
    }
    if (same?.stream?.state === "open" && !opens && !last) {
      // In place, so that a delta redraws its own bubble and not the whole chat.
      same.stream.written = same.content.searchableContent = written;
      return;
    }
    // A reopened stream starts over, but its bubble need not go blank meanwhile.
    const text = written || (same?.content.searchableContent ?? "");
    this.held.set(key, {
      key,
      state: "streaming",
      from,
      timestamp: bubble?.timestamp ?? Date.now(),
      content: shallowReactive(textContent(text)),
      turn,
      stream: { id, written, state: last ? "closed" : "open" },
    });
  }

  /** The turns that Stop ends. In a group, those of the user's own, begun or waiting in line. */
  stoppable(userId: string): string[] {
    const entries = this.entries.value;
    const live = entries.filter(({ stream }) => stream && stream.state !== "closed");
    if (!isGroup(this.conversation)) return live.flatMap(({ turn }) => turn ?? []);
    const own = entries.filter(({ from }) => from === userId);
    return live.flatMap(({ turn = "", from: bot }) => {
      const next = own.find(
        ({ uid = "0", content }) =>
          compareIds(uid, turn) >= 0 && content.mentionedTargets?.includes(bot),
      );
      return next?.uid ?? [];
    });
  }

  breakStreams(): void {
    for (const { stream, ...entry } of this.held.values()) {
      if (stream) this.held.set(entry.key, { ...entry, stream: { ...stream, state: "broken" } });
    }
  }

  /** Their questions will get no answer, or one that starts afresh. */
  dropBrokenStreams(among: (entry: Entry) => boolean = () => true): void {
    for (const entry of this.held.values()) {
      if (entry.stream?.state === "broken" && among(entry)) this.held.delete(entry.key);
    }
  }

  /** Pulls leave out what this device sent from other tabs, so a break calls for `catchUp`. */
  markStale(): void {
    this.unsureAfter ??= this.newestUid();
  }

  /** Reads the latest page if anything may be missing. Harmless to repeat. */
  async catchUp(): Promise<void> {
    const unsureAfter = this.unsureAfter;
    if (unsureAfter === null) return;
    await this.readPage(LATEST, (oldest, complete) => {
      this.unsureAfter = null;
      if (complete || compareIds(oldest, unsureAfter) > 0) this.startAt(oldest, complete);
    });
  }

  /** Reads the page before the oldest held, or repeats a `catchUp` that failed. */
  async loadMore(): Promise<void> {
    if (this.unsureAfter !== null) await this.catchUp();
    else if (!this.complete.value) await this.readPage(this.floor, this.startAt.bind(this));
  }

  private async readPage(before: string, settle: (oldest: string, complete: boolean) => void) {
    if (this.history.value === "loading" || !this.connection.online) return;
    this.history.value = "loading";
    const reply = await readHistory(this.connection, this.conversation, before, PAGE_SIZE);
    if (!reply.ok) {
      this.history.value = reply.reason === "refused" ? "failed" : "idle";
      return;
    }
    const page = reply.value;
    settle(page.at(-1)?.messageId ?? before, page.length < PAGE_SIZE);
    this.onHistory(page.reverse());
    this.history.value = "idle";
  }

  private startAt(floor: string, complete: boolean): void {
    this.floor = floor;
    this.complete.value = complete;
    for (const { key, uid } of this.held.values()) {
      if (uid && compareIds(uid, floor) < 0) this.held.delete(key);
    }
  }

  private keyOf({ messageId, localMessageId, turn }: Message): string {
    if (localMessageId && localMessageId !== "0") return `local:${localMessageId}`;
    // Only a turn's first stored message takes the bubble's place.
    const taken = this.held.get(`turn:${turn ?? ""}`)?.uid ?? messageId;
    return turn && taken === messageId ? `turn:${turn}` : `uid:${messageId}`;
  }

  private newestUid(): string {
    let newest = "0";
    for (const { uid } of this.held.values()) {
      if (uid && compareIds(uid, newest) > 0) newest = uid;
    }
    return newest;
  }

  /** An answer sits under its question, so it stays put when the next is asked mid-stream. */
  private inOrder(): Entry[] {
    const newest = this.newestUid();
    const place = (entry: Entry) => entry.turn ?? entry.uid ?? newest;
    const rank = (entry: Entry) => (entry.localId ? 2 : entry.turn ? 1 : 0);
    return [...this.held.values(), ...this.unsent()].sort(
      (a, b) => compareIds(place(a), place(b)) || rank(a) - rank(b),
    );
  }
}
