/** The bots, and the one that screens about a single bot are showing. */

import { computed, ref, shallowRef } from "vue";
import type { Bot } from "../protocol/http";
import { language } from "../stores/preferences";
import { Saved } from "../stores/saved";
import { session } from "./session";

/** The one that every installation has. */
export const DEFAULT_BOT = "assistant";
const saved = new Saved<string>("team-bot", "tab");
const chosen = ref(saved.read() ?? DEFAULT_BOT);

export const bots = shallowRef<Bot[]>([]);
/** Comes with the bots. 0 if uploads are off. */
export const maxUploadBytes = ref(0);

export const chosenBot = computed<string>({
  get: () => (bots.value.some(({ id }) => id === chosen.value) ? chosen.value : DEFAULT_BOT),
  set(id) {
    chosen.value = id;
    saved.write(id);
  },
});

/** Call after adding, renaming or removing one. */
export async function refreshBots(): Promise<void> {
  const config = await session.server.config(session.me.value);
  bots.value = config.bots;
  maxUploadBytes.value = config.maxUploadBytes;
}

export function botName(id: string): string {
  return bots.value.find((bot) => bot.id === id)?.name[language.value] ?? id;
}
