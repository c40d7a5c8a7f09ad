export type Area = Pick<Storage, "getItem" | "setItem" | "removeItem">;
export type Scope = "device" | "tab";

/** Where values are kept. The widget changes both, and so never meets the chat page's login. */
export const place = {
  // Two servers can share an origin under different path prefixes.
  prefix: `feida:${new URL(".", location.href).pathname}:`,
  area: (scope: Scope): Area => (scope === "device" ? localStorage : sessionStorage),
};

/** A JSON value in browser storage. Where storage is blocked or full, it lasts until reload. */
export class Saved<T> {
  private unsaved: T | null = null;

  /** A `device` value is shared by all tabs; a `tab` value belongs to one and survives reloads. */
  constructor(
    private readonly name: string,
    private readonly scope: Scope = "device",
  ) {}

  read(): T | null {
    try {
      return this.unsaved ?? (JSON.parse(this.area.getItem(this.key) ?? "null") as T | null);
    } catch {
      return null;
    }
  }

  /** Null removes the value. */
  write(value: T | null): void {
    try {
      if (value === null) this.area.removeItem(this.key);
      else this.area.setItem(this.key, JSON.stringify(value));
      this.unsaved = null;
    } catch {
      this.unsaved = value;
    }
  }

  /** Calls `listener` when another tab changes the value, until `signal` aborts. */
  follow(listener: (value: T | null) => void, signal?: AbortSignal): void {
    const onStorage = ({ key, newValue }: StorageEvent) => {
      if (key === this.key) listener(JSON.parse(newValue ?? "null") as T | null);
    };
    addEventListener("storage", onStorage, { signal });
  }

  private get key(): string {
    return place.prefix + this.name;
  }

  private get area(): Area {
    return place.area(this.scope);
  }
}
