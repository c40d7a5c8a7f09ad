/** How a person, a bot or a group is presented. */

import type { Bot, PublicConfig } from "../protocol/http";
import type { Media } from "../protocol/media";
import { isGroup, ROBOT, type Conversation } from "../protocol/types";
import { words } from "../text/words";
import type { Contacts } from "./contacts";
import type { Groups } from "./groups";
import { language } from "./preferences";
import type { Users } from "./users";

export interface Peer {
  id: string;
  kind: "person" | "bot" | "group";
  /** The user's own alias for a friend, or else `publicName`. */
  name: string;
  publicName: string;
  /** An uploaded portrait's address on this server. */
  portrait?: string | null;
  /** Greeting and suggestions, of a bot that the user can talk to. */
  bot?: Bot;
}

export class Peers {
  constructor(
    private readonly users: Users,
    private readonly groups: Groups,
    private readonly contacts: Contacts,
    private readonly media: Media,
    private readonly config: () => PublicConfig,
    /** The user's own id, if they are a guest. */
    private readonly guestId: string | null,
  ) {}

  of(conversation: Conversation): Peer {
    return isGroup(conversation) ? this.group(conversation.target) : this.user(conversation.target);
  }

  user(id: string): Peer {
    const bot = this.config().bots.find((each) => each.id === id);
    const user = this.users.get(id);
    const publicName = bot?.name[language.value] ?? user?.displayName ?? id;
    // A guest meets only bots, and is not told about one that is no longer published.
    const metByGuest = this.guestId !== null && id !== this.guestId;
    return {
      id,
      kind: bot || user?.type === ROBOT || metByGuest ? "bot" : "person",
      name: this.contacts.friends.value.get(id) || publicName,
      publicName,
      portrait: this.media.locate(user?.portrait)?.own,
      bot,
    };
  }

  /** People and bots, by name. */
  sorted(ids: Iterable<string>): Peer[] {
    const { compare } = new Intl.Collator(language.value, { numeric: true });
    return Array.from(new Set(ids), (id) => this.user(id)).sort((a, b) => compare(a.name, b.name));
  }

  people(ids: Iterable<string>): Peer[] {
    return this.sorted(ids).filter(({ kind }) => kind === "person");
  }

  group(id: string): Peer {
    const group = this.groups.get(id);
    const name = group?.name || words.value.groups.unnamed;
    const portrait = this.media.locate(group?.portrait)?.own;
    return { id, kind: "group", name, publicName: name, portrait };
  }
}

/** Whether it is a bot that was removed, or that the user may no longer talk to. */
export function isGoneBot({ kind, bot }: Peer): boolean {
  return kind === "bot" && !bot;
}

/** What may follow an @. A bot has a name in each language. */
export function publicNames({ publicName, bot }: Peer): string[] {
  return bot ? [bot.name.en, bot.name.zh] : [publicName];
}

export function matches(peer: Peer, query: string): boolean {
  const wanted = query.toLowerCase();
  const names = [peer.name, ...publicNames(peer)];
  const inName = names.some((name) => name.toLowerCase().includes(wanted));
  return inName || peer.id.toLowerCase().startsWith(wanted);
}
