/** How a conversation is named, and where it belongs. */

import { locateMedia } from "../../protocol/media";
import { api } from "../api";
import { session } from "../session";
import type { ChatName, DeskChat, ListName, Person, State } from "./types";

export const media = { locate: (url?: string) => locateMedia(url, session.server.base) };

export const nameOf = ({ bot, customer }: { bot: string; customer: Person }): ChatName => ({
  bot,
  customer: customer.id,
});

export function keyOf({ bot, customer }: ChatName): string {
  return `${encodeURIComponent(bot)}/${encodeURIComponent(customer)}`;
}

export const pathOf = (name: ChatName) => `desk/chats/${keyOf(name)}`;
export const linkOf = (name: ChatName) => `/desk/${keyOf(name)}`;

export const isMe = (person: Person | null) => person?.id === session.me.value?.userId;
export const isMine = (chat: DeskChat) => chat.state === "with_person" && isMe(chat.staff);
export const isWaiting = ({ state }: DeskChat) => state === "queued" || state === "follow_up";

/** A closed conversation that the bot has answered since is in "closed" as well. */
export function listOf(chat: DeskChat): ListName {
  if (chat.state === "with_person") return isMine(chat) ? "mine" : "others";
  if (isWaiting(chat)) return chat.state === "queued" ? "queue" : "followUps";
  return chat.state === "closed" ? "closed" : "bot";
}

/** A rating hands it back to the bot, but to staff it is closed until the bot speaks again. */
export function shownState({ state, isClosed, last }: DeskChat): State {
  return state === "bot" && isClosed && last?.kind !== "bot" ? "closed" : state;
}

/** What the customer asked, with the likeliest subject first. */
export async function questionsIn(name: ChatName, before?: string): Promise<string[]> {
  const path = `${pathOf(name)}/questions`;
  return (await api.get<{ questions: string[] }>(path, { before })).questions;
}
