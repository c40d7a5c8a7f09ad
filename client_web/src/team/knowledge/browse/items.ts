import { HttpError } from "../../../protocol/http";
import { api } from "../../api";
import { toast } from "../../toast";
import type { Item, Items } from "../types";
import { knowledgeWords } from "../words";
import { changed } from "./changes";

const NEARBY = 50;

export function targetOf(bot: string, { id, passage, source, revision }: Item) {
  return { bot, id, passage, source, revision };
}

/** The item itself if it has only moved, or else what stands in its place now. */
export async function currentOf(bot: string, old: Item): Promise<Item | null> {
  const { id, source, passage, revision } = old;
  try {
    const query = { bot, id, source, offset: Math.max(passage - NEARBY, 0), limit: 2 * NEARBY };
    const { items } = await api.get<Items>("knowledge/items", query);
    const same = items.find((item) => item.revision === revision);
    return same ?? items.find((item) => item.passage === passage) ?? null;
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
