/** Records that the server gives by id, fetched in batches when something first reads them. */

import { shallowReactive } from "vue";
import type { Connection } from "../protocol/connection";

const BATCH_SIZE = 100;

export class Lookup<T> {
  private readonly known = shallowReactive(new Map<string, T>());
  private readonly asked = new Set<string>();
  private readonly due = new Set<string>();
  private fetching = Promise.resolve();

  constructor(
    protected readonly connection: Connection,
    private readonly subSignal: "UPUI" | "GPGI",
    private readonly idOf: (record: T) => string,
    private readonly onFetched: () => void,
  ) {
    // No push announces a new name, so each connection asks afresh.
    connection.on("connected", () => void this.refresh([...this.asked]));
  }

  /** Reactive: undefined until the record arrives. */
  get(id: string): T | undefined {
    if (!this.asked.has(id)) void this.refresh([id]);
    return this.known.get(id);
  }

  /** Those already here, without asking for the rest. */
  held(ids: string[]): T[] {
    return [...new Set(ids)].flatMap((id) => this.known.get(id) ?? []);
  }

  learn(records: T[]): void {
    for (const record of records) this.known.set(this.idOf(record), record);
  }

  refresh(ids: string[]): Promise<void> {
    for (const id of ids) {
      this.asked.add(id);
      this.due.add(id);
    }
    return (this.fetching = this.fetching.then(() => this.fetchDue()));
  }

  private async fetchDue(): Promise<void> {
    if (!this.due.size || !this.connection.online) return;
    const ids = [...this.due];
    this.due.clear();
    const asking = [];
    while (ids.length)
      asking.push(this.connection.request(this.subSignal, ids.splice(0, BATCH_SIZE)));
    // All at once, since a list in order of name is sorted again after each change.
    for (const reply of await Promise.all(asking)) if (reply.ok) this.learn(reply.value as T[]);
    this.onFetched();
  }
}
