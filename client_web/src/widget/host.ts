/** The frame's side of its talk with the loader. */

import { place, type Area, type Scope } from "../stores/saved";
import { TAB, type FromFrame, type HostState, type SignedIn, type ToFrame } from "./messages";

/** Sets apart what the host reports from real `storage` events of this origin. */
const PREFIX = "feida:lent:";

export class Host {
  private readonly values = new Map<string, string>();
  private isGuest = false;

  /** The browser delivers nothing to a parent that gave an `origin` other than its own. */
  constructor(private readonly origin: string) {
    place.prefix = PREFIX;
    place.area = (scope) => this.area(scope);
  }

  listen(onState: (state: HostState) => void, onStart: (user?: SignedIn) => void): void {
    let hasStarted = false;
    addEventListener("message", ({ source, origin, data }: MessageEvent<ToFrame | null>) => {
      if (source !== parent || origin !== this.origin) return;
      if (data?.type === "state") {
        onState(data);
      } else if (data?.type === "start" && !hasStarted) {
        hasStarted = true;
        this.isGuest = !data.user;
        for (const [key, value] of Object.entries(data.saved)) this.learn(key, value);
        onStart(data.user);
      } else if (data?.type === "stored" && this.isGuest) {
        this.learn(data.key, data.value);
        dispatchEvent(
          new StorageEvent("storage", { key: PREFIX + data.key, newValue: data.value }),
        );
      }
    });
    this.tell({ type: "ready" });
  }

  tell(message: FromFrame): void {
    parent.postMessage(message, this.origin);
  }

  private learn(key: string, value: string | null): void {
    // A user comes only by `start`, whose token the server checks.
    if (!this.isGuest || key === "user") return;
    if (value === null) this.values.delete(key);
    else this.values.set(key, value);
  }

  /** The host keeps a guest's values. A signed-in user's stay in memory, and go with the frame. */
  private area(scope: Scope): Area {
    const keyOf = (name: string) => name.replace(PREFIX, scope === "tab" ? TAB : "");
    const write = (name: string, value: string | null) => {
      const key = keyOf(name);
      if (value === null) this.values.delete(key);
      else this.values.set(key, value);
      if (this.isGuest) this.tell({ type: "store", key, value });
    };
    return {
      getItem: (name) => this.values.get(keyOf(name)) ?? null,
      setItem: write,
      removeItem: (name) => write(name, null),
    };
  }
}
