import { statusOf } from "../../protocol/http";
import { every, type Loaded } from "../requests";

const EVERY_MS = 3000;

/** Keeps what was loaded current, while its screen is in view. */
export function keepFresh<T>(loaded: Loaded<T>): Loaded<T> {
  every(EVERY_MS, () => {
    if (!document.hidden && !loaded.busy && statusOf(loaded.error) !== 404) void loaded.reload();
  });
  return loaded;
}
