/** Everything one login sees. Joins the stores to each other, and saves the result. */

import { ref } from "vue";
import { Connection, type ConnectionState } from "../protocol/connection";
import { isGroupNotice, isNotice, isShown } from "../protocol/content";
import type { PublicConfig, Server } from "../protocol/http";
import { Media } from "../protocol/media";
import { chatOf, isGroup } from "../protocol/types";
import type { Conversation, Login, Message, Pull } from "../protocol/types";
import { ChatStorage } from "./chatStorage";
import { Contacts } from "./contacts";
import { Conversations } from "./conversations";
import { FrameLog } from "./frameLog";
import { Gaps } from "./gaps";
import { Groups } from "./groups";
import { HandOffs } from "./handOffs";
import { Inbox } from "./inbox";
import { Messages } from "./messages";
import { Outbox } from "./outbox";
import { Peers } from "./peers";
import { Reading } from "./reading";
import { Receipts } from "./receipts";
import { Reporter } from "./reporter";
import { Sending } from "./sending";
import { SharedMarks } from "./sharedMarks";
import { Typing } from "./typing";
import { Uploads } from "./uploads";
import { Users } from "./users";
import { Votes } from "./votes";

export class Chat {
  readonly state = ref<ConnectionState>("connecting");
  readonly frameLog = new FrameLog();
  readonly userId: string;
  readonly connection: Connection;
  readonly storage: ChatStorage;
  readonly media: Media;
  readonly users: Users;
  readonly groups: Groups;
  readonly contacts: Contacts;
  readonly peers: Peers;
  readonly conversations: Conversations;
  readonly sending: Sending;
  readonly messages: Messages;
  readonly receipts: Receipts;
  readonly typing: Typing;
  readonly votes: Votes;
  readonly handOffs: HandOffs;

  /** A guest has one device, and so nobody to share marks with. */
  private readonly marks: SharedMarks | null;
  private readonly reporter: Reporter;
  private readonly reading: Reading;
  private readonly inbox: Inbox;
  private readonly gaps: Gaps;
  private readonly lifetime = new AbortController();

  constructor(
    server: Server,
    readonly login: Login,
    readonly isGuest: boolean,
    readonly config: () => PublicConfig,
  ) {
    const userId = (this.userId = login.userId);
    const connection = (this.connection = new Connection(server.socketUrl, login));
    const save = () => this.save();
    this.storage = new ChatStorage(userId, isGuest);
    const saved = this.storage.snapshot.read();

    this.media = new Media(server.base, connection, userId);
    this.users = new Users(connection, userId, save);
    this.users.learn(saved?.users ?? []);
    this.groups = new Groups(connection, userId, save);
    this.groups.learn(saved?.groups ?? []);
    this.contacts = new Contacts(connection, isGuest);
    const guestId = isGuest ? userId : null;
    this.peers = new Peers(this.users, this.groups, this.contacts, this.media, config, guestId);

    const list = (this.conversations = new Conversations(userId, saved?.conversations ?? []));
    // Before the inbox, so that the marks are asked for ahead of the messages they apply to.
    this.marks = isGuest ? null : new SharedMarks(connection, list, save);
    this.inbox = new Inbox(connection, saved?.cursor ?? "0", (pull) => void this.onPull(pull));
    const outbox = new Outbox(userId, connection, this.storage.unsent, (sent) => this.onSent(sent));
    this.sending = new Sending(outbox, new Uploads(connection, this.media, outbox));
    this.messages = new Messages(connection, userId, list, this.sending, this.onFiled.bind(this));

    this.gaps = new Gaps(connection, list, saved?.gaps ?? [], (read) => this.messages.file(read));
    this.receipts = new Receipts(connection);
    this.typing = new Typing(connection, userId);
    this.votes = new Votes(connection);
    this.handOffs = new HandOffs(connection);
    this.reporter = new Reporter(connection);
    const isBot = (id: string) => this.isBot(id);
    this.reading = new Reading(userId, list, this.messages, this.marks, this.reporter, isBot);

    connection.on("traffic", (traffic) => this.frameLog.record(traffic));
    connection.on("connected", () => this.watch(this.reading.watched));
    connection.on("state", (state) => (this.state.value = state));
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
    const warnOfUploads = (event: Event) => {
      if (this.sending.uploads.all.length) event.preventDefault();
    };
    addEventListener("beforeunload", warnOfUploads, { signal });
    this.storage.snapshot.follow((other) => {
      const learnt = this.conversations.merge(other?.conversations ?? []);
      // This tab's last save may have landed after the other's, so what was learnt is saved again.
      if (this.reading.readWatched() || learnt) this.save();
    }, signal);
    this.connection.open();
  }

  stop(): void {
    this.lifetime.abort();
    this.connection.close();
    for (const { localId } of this.sending.uploads.all) this.sending.discard(localId);
  }

  /** Stops, and removes this login's messages from the browser. */
  forget(): void {
    this.stop();
    this.storage.clear();
  }

  /** Says which chat is in view, if any: it is loaded, and its messages count as read. */
  watch(conversation: Conversation | null): void {
    this.reading.watched = conversation;
    if (!conversation) return;
    this.conversations.list(conversation);
    if (this.reading.readWatched()) this.save();
    void this.messages.timeline(conversation).catchUp();
    const { target } = conversation;
    if (this.isBot(target)) this.handOffs.refresh(target);
    void (isGroup(conversation) ? this.groups.load(target) : this.users.refresh([target]));
  }

  hide(conversation: Conversation): void {
    this.reading.hide(conversation);
    this.save();
  }

  private isBot(id: string): boolean {
    return this.config().bots.some((bot) => bot.id === id);
  }

  private async onPull({ messageResponseList, gapList = [] }: Pull): Promise<void> {
    for (const gap of gapList) this.messages.noteGap(gap);
    this.gaps.uncounted.unshift(...gapList);
    const [changedGroups, answered] = [new Set<string>(), new Set<string>()];
    for (const message of messageResponseList) {
      const { from, content } = message;
      const conversation = chatOf(message, this.userId);
      if (!conversation || !isShown(content)) continue;
      this.typing.stop(conversation.target, from);
      if (message.turn && !isGroup(conversation)) answered.add(from);
      if (isGroupNotice(content)) changedGroups.add(conversation.target);
      const fromPerson = from === conversation.target && !this.isBot(from) && !isNotice(content);
      if (fromPerson) this.reporter.delivered(message);
    }
    this.messages.file(messageResponseList);
    for (const groupId of changedGroups) this.groups.changed(groupId);
    for (const bot of answered) this.handOffs.refresh(bot);
    if (gapList.length) this.watch(this.reading.watched);
    await this.marks?.fetched;
    await this.gaps.count();
  }

  private onSent(message: Message): void {
    this.typing.stop(message.target, this.userId);
    this.messages.file([message]);
  }

  private onFiled(chats: Conversation[]): void {
    for (const conversation of chats) this.marks?.apply(conversation);
    this.reading.readWatched();
    this.save();
  }

  private save(): void {
    // A reply that settles after `forget` must not bring the data back.
    if (this.lifetime.signal.aborted) return;
    const conversations = this.conversations.all.value.filter(({ last }) => last);
    const named = conversations.flatMap((each) => [
      each.conversation.target,
      each.last?.from ?? "",
    ]);
    this.storage.snapshot.write({
      cursor: this.inbox.cursor,
      conversations,
      users: this.users.held([this.userId, ...named]),
      groups: this.groups.held(named),
      gaps: this.gaps.uncounted,
    });
  }
}
