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
  /** Greeting and suggestions, which only published bots have. */
  bot?: Bot;
}

export class Peers {
  constructor(
    private readonly users: Users,
    private readonly groups: Groups,
    private readonly contacts: Contacts,
    private readonly media: Media,
    private readonly config: () => PublicConfig,
  ) {}

  of(conversation: Conversation): Peer {
    return isGroup(conversation) ? this.group(conversation.target) : this.user(conversation.target);
  }

  user(id: string): Peer {
    const bot = this.config().bots.find((published) => published.id === id);
    const user = this.users.get(id);
    const publicName = bot?.name[language.value] ?? user?.displayName ?? id;
    return {
      id,
      kind: bot !== undefined || user?.type === ROBOT ? "bot" : "person",
      name: this.contacts.friends.value.get(id) || publicName,
      publicName,
      portrait: this.media.locate(user?.portrait)?.own,
      bot,
    };
  }

  /** The people among `ids`, by name. */
  people(ids: Iterable<string>): Peer[] {
    const { compare } = new Intl.Collator(language.value);
    return Array.from(new Set(ids), (id) => this.user(id))
      .filter(({ kind }) => kind === "person")
      .sort((a, b) => compare(a.name, b.name));
  }

  group(id: string): Peer {
    const group = this.groups.get(id);
    const name = group?.name || words.value.groups.unnamed;
    const portrait = this.media.locate(group?.portrait)?.own;
    return { id, kind: "group", name, publicName: name, portrait };
  }
}

export function matches(peer: Peer, query: string): boolean {
  const wanted = query.toLowerCase();
  const inName = [peer.name, peer.publicName].some((name) => name.toLowerCase().includes(wanted));
  return inName || peer.id.toLowerCase().startsWith(wanted);
}
