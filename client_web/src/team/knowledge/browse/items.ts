import { HttpError } from "../../../protocol/http";
import { api } from "../../api";
import { toast } from "../../toast";
import type { Item, Items } from "../types";
import { knowledgeWords } from "../words";
import { changed } from "./changes";

export function targetOf(bot: string, { id, passage, source, revision }: Item) {
  return { bot, id, passage, source, revision };
}

/** What stands in its place now. */
export async function currentOf(bot: string, { id, passage, source }: Item): Promise<Item | null> {
  try {
    const query = { bot, id, source, offset: passage - 1, limit: 1 };
    return (await api.get<Items>("knowledge/items", query)).items[0] ?? null;
  } catch (error) {
    if (error instanceof HttpError && error.status === 404) return null;
    throw error;
  }
}

export async function setBlocked(bot: string, id: string, isBlocked: boolean): Promise<void> {
  if (isBlocked) await api.put("knowledge/blocks", {}, { bot, id });
  else await api.delete("knowledge/blocks", { bot, id });
  changed();
  toast(knowledgeWords.value[isBlocked ? "nowBlocked" : "nowUnblocked"]);
}
