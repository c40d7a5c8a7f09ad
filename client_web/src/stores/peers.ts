/** How the other side of a chat is presented. */

import type { Bot, PublicConfig } from "../protocol/http";
import { ROBOT } from "../protocol/types";
import { language } from "./preferences";
import type { Users } from "./users";

export interface Peer {
  id: string;
  name: string;
  isBot: boolean;
  /** Greeting and suggestions, which only published bots have. */
  bot?: Bot;
}

export function describePeer(id: string, users: Users, config: PublicConfig): Peer {
  const bot = config.bots.find((published) => published.id === id);
  const user = users.get(id);
  return {
    id,
    name: bot?.name[language.value] ?? user?.displayName ?? id,
    isBot: bot !== undefined || user?.type === ROBOT,
    bot,
  };
}
