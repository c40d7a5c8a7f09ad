/** What others have reported of the user's messages. */

import { shallowRef, triggerRef } from "vue";
import type { Connection } from "../protocol/connection";
import { REPORT } from "../protocol/types";

export interface Receipt {
  delivered: boolean;
  readers: string[];
}

export class Receipts {
  /** By report type and chat, each reporter's date. */
  private readonly dates = shallowRef(new Map<string, Map<string, number>>());

  constructor(private readonly connection: Connection) {
    connection.on("MRN", ({ messageHead, type }) => void this.fetch(messageHead, type));
  }

  of(target: string, timestamp: number): Receipt {
    const reporters = (type: number) => {
      const found = [];
      for (const [userId, date] of this.dates.value.get(`${type} ${target}`) ?? []) {
        if (date > timestamp) found.push(userId);
      }
      return found;
    };
    return { delivered: reporters(REPORT.delivered).length > 0, readers: reporters(REPORT.read) };
  }

  private async fetch(id: string, type: number): Promise<void> {
    const reply = await this.connection.request("MRP", { id, type });
    if (!reply.ok) return;
    for (const { reportType, target, uid, date } of reply.value.messageReportList) {
      const key = `${reportType} ${target}`;
      const dates = this.dates.value.get(key) ?? new Map<string, number>();
      this.dates.value.set(key, dates.set(uid, Math.max(date, dates.get(uid) ?? 0)));
    }
    triggerRef(this.dates);
  }
}
