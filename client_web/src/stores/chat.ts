/** Everything one login sees. Routes the connection's events to the stores and saves the result. */

import { ref } from "vue";
import { Connection, type ConnectionState } from "../protocol/connection";
import { ROBOT, SINGLE_CHAT } from "../protocol/types";
import type { Login, Message, Pull, User } from "../protocol/types";
import { isShown } from "../text/content";
import { Conversations, type Summary } from "./conversations";
import { FrameLog } from "./frameLog";
import { Inbox } from "./inbox";
import { Outbox, type Unsent } from "./outbox";
import { Saved } from "./saved";
import { Timeline } from "./timeline";
import { Users } from "./users";

/** One value, so that the cursor is never saved ahead of the list it produced. */
interface Snapshot {
  cursor: string;
  conversations: Summary[];
  users: User[];
}

export class Chat {
  readonly state = ref<ConnectionState>("connecting");
  readonly connection: Connection;
  readonly conversations = new Conversations();
  readonly frameLog = new FrameLog();
  readonly drafts = new Map<string, string>();
  readonly outbox: Outbox;
  readonly users: Users;

  private readonly inbox: Inbox;
  private readonly timelines = new Map<string, Timeline>();
  private readonly snapshot: Saved<Snapshot>;
  private readonly unsent: Saved<Unsent[]>;
  private readonly lifetime = new AbortController();
  /** The chat that the user can see right now. */
  private watched: string | null = null;

  constructor(
    socketUrl: string,
    readonly login: Login,
    readonly isGuest: boolean,
  ) {
    this.snapshot = new Saved(`chat:${login.userId}`);
    // A guest whose login is replaced keeps what they had typed.
    this.unsent = new Saved(isGuest ? "guest-unsent" : `unsent:${login.userId}`, "tab");
    const saved = this.snapshot.read();
    this.conversations.merge(saved?.conversations ?? []);

    const connection = (this.connection = new Connection(socketUrl, login));
    this.users = new Users(connection, saved?.users ?? []);
    this.inbox = new Inbox(connection, saved?.cursor ?? "0", this.onPull.bind(this));
    this.outbox = new Outbox(login.userId, connection, this.unsent, (sent) => this.file([sent]));
    connection.on("traffic", (traffic) => this.frameLog.record(traffic));
    connection.on("SAI", (frame) => this.timeline(frame.t).stream(frame));
    connection.on("connected", () => void this.onConnected());
    connection.on("state", (state) => {
      this.state.value = state;
      for (const timeline of this.timelines.values()) timeline.markStale();
    });
  }

  start(): void {
    const { signal } = this.lifetime;
    const wake = () => this.connection.wake();
    addEventListener("online", wake, { signal });
    addEventListener("offline", wake, { signal });
    const wakeIfVisible = () => {
      if (!document.hidden) wake();
    };
    document.addEventListener("visibilitychange", wakeIfVisible, { signal });
    this.snapshot.follow((other) => {
      // This tab's last save may have landed after the other's, so what was learnt is saved again.
      if (this.conversations.merge(other?.conversations ?? [])) this.save();
      this.readWatched();
    }, signal);
    this.connection.open();
  }

  stop(): void {
    this.lifetime.abort();
    this.connection.close();
  }

  /** Stops, and removes this login's messages from the browser. */
  forget(): void {
    this.stop();
    this.snapshot.write(null);
    if (!this.isGuest) this.unsent.write(null);
  }

  timeline(target: string): Timeline {
    let timeline = this.timelines.get(target);
    if (!timeline) {
      timeline = new Timeline(target, this.connection, this.outbox, (page) => this.file(page));
      this.timelines.set(target, timeline);
    }
    return timeline;
  }

  /** Says which chat is in view, if any: it is loaded, and its messages count as read. */
  watch(target: string | null): void {
    this.watched = target;
    if (target === null) return;
    this.conversations.list(target);
    this.readWatched();
    void this.timeline(target).catchUp();
    void this.fetchUsers([target]);
  }

  private async onConnected(): Promise<void> {
    this.watch(this.watched);
    const reply = await this.connection.request("FP", { version: 0 });
    const friends = reply.ok ? reply.value.map(({ friendUid }) => friendUid) : [];
    const listed = this.conversations.all.value.map(({ target }) => target);
    await this.fetchUsers([this.login.userId, ...friends, ...listed]);
    for (const id of friends) if (this.users.get(id)?.type === ROBOT) this.conversations.list(id);
  }

  private onPull({ messageResponseList, gapList = [] }: Pull, isNews: boolean): void {
    for (const { conversation } of gapList) this.timelines.get(conversation.target)?.markStale();
    this.file(messageResponseList, isNews);
    if (gapList.length) this.watch(this.watched);
  }

  /** The one way in for stored messages, whether pulled, read from history or just acknowledged. */
  private file(messages: Message[], isNews = false): void {
    const targets: string[] = [];
    for (const message of messages) {
      if (message.conversationType !== SINGLE_CHAT || !isShown(message.content)) continue;
      const own = message.from === this.login.userId;
      const target = own ? message.target : message.from;
      const seen = own || target === this.watched;
      if (message.localMessageId) this.outbox.remove(message.localMessageId);
      this.timelines.get(target)?.add(message);
      this.conversations.note(target, message, seen ? "clear" : isNews ? "count" : "keep");
      targets.push(target);
    }
    this.save();
    void this.fetchUsers(targets.filter((target) => !this.users.get(target)));
  }

  private readWatched(): void {
    const summary = this.conversations.all.value.find(({ target }) => target === this.watched);
    if (!summary?.unread) return;
    this.conversations.markRead(summary.target);
    this.save();
  }

  private async fetchUsers(ids: string[]): Promise<void> {
    if (!ids.length || !this.connection.online) return;
    await this.users.fetch(ids);
    this.save();
  }

  private save(): void {
    // A reply that settles after `forget` must not bring the data back.
    if (this.lifetime.signal.aborted) return;
    this.snapshot.write({
      cursor: this.inbox.cursor,
      conversations: this.conversations.all.value.filter(({ last }) => last),
      users: this.users.all,
    });
  }
}
