/** The conversations that concern this user, kept so as to tell what is news. */

import { compareIds } from "../../protocol/ids";
import { api } from "../api";
import type { Occasion } from "./alerts";
import { isMine, isWaiting, keyOf, nameOf } from "./chats";
import type { ChatName, ChatPage, Counts, DeskChat } from "./types";

const WATCHED = ["queue", "followUps", "mine"] as const;
const LIMIT = 100;

export type News = "waiting" | "assigned" | "message";
export const OCCASIONS: Record<News, Occasion> = {
  waiting: "waiting",
  assigned: "waiting",
  message: "message",
};

export class Watchlist {
  private chats = new Map<string, DeskChat>();
  private isFilled = false;

  constructor(private readonly tell: (news: News, chat: DeskChat) => void) {}

  get unread(): number {
    return [...this.chats.values()].filter((chat) => isMine(chat) && chat.unread).length;
  }

  note(chat: DeskChat): void {
    const key = keyOf(nameOf(chat));
    const news = this.isFilled && newsOf(this.chats.get(key), chat);
    if (isMine(chat) || isWaiting(chat)) this.chats.set(key, chat);
    else this.chats.delete(key);
    if (news) this.tell(news, chat);
  }

  forget(name: ChatName): void {
    this.chats.delete(keyOf(name));
  }

  /** What happened while the stream was down is news too. What a new page finds is not. */
  async catchUp(counts: Counts): Promise<void> {
    const pages = WATCHED.filter((list) => counts[list]).map((list) =>
      api.get<ChatPage>("desk/chats", { list, limit: LIMIT }),
    );
    const found = (await Promise.all(pages)).flatMap(({ chats }) => chats);
    for (const chat of found) this.note(chat);
    this.chats = new Map(found.map((chat) => [keyOf(nameOf(chat)), chat]));
    this.isFilled = true;
  }

  /** Another tab has been telling the user meanwhile. */
  startAfresh(): void {
    this.isFilled = false;
  }
}

function newsOf(before: DeskChat | undefined, chat: DeskChat): News | null {
  const wasMine = !!before && isMine(before);
  if (isWaiting(chat)) {
    const hasJoinedQueue = chat.state === "queued" && before?.state === "follow_up";
    return !before || hasJoinedQueue ? "waiting" : null;
  }
  if (!isMine(chat)) return null;
  if (!wasMine) return "assigned";
  const isNew = chat.last && compareIds(chat.last.id, before.last?.id ?? "0") > 0;
  return isNew && chat.last?.kind === "customer" ? "message" : null;
}
