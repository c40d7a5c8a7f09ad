import type { Peer } from "../stores/peers";
import { words } from "../text/words";

/** The server makes up a guest's name in English. */
export function shownName(name: string): string {
  return name.replace(/^Guest(?= [\da-f]{4}$)/, words.value.guest);
}

/** For an avatar. */
export function peerOf({ id, name }: { id: string; name: string }): Peer {
  return { id, name: shownName(name), publicName: name, kind: "person" };
}
