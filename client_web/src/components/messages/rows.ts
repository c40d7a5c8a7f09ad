/** How a chat's entries are grouped on screen. */

import { isNotice } from "../../protocol/content";
import type { Receipt } from "../../stores/receipts";
import type { Entry } from "../../stores/timeline";
import { dayOf } from "../../text/time";

const RUN_GAP_MS = 5 * 60_000;

/** A run is one sender's messages close in time; it shows one avatar and one time. */
function sameRun(a: Entry | undefined, b: Entry | undefined): boolean {
  if (!a || !b || isNotice(a.content) || isNotice(b.content)) return false;
  return a.from === b.from && a.staff === b.staff && b.timestamp - a.timestamp < RUN_GAP_MS;
}

/** Only a difference in how far two messages got needs a status line between them. */
function gotFurther(a: Receipt | undefined, b: Receipt | undefined): boolean {
  return !!a && !!b && (a.delivered !== b.delivered || a.readers.length !== b.readers.length);
}

export function rowsOf(entries: Entry[], receiptOf: (entry: Entry) => Receipt | undefined) {
  const receipts = entries.map(receiptOf);
  let day = 0;
  return entries.map((entry, index) => {
    // A streaming bubble has only this device's clock, which may be on another day.
    const startsDay = entry.state !== "streaming" && dayOf(entry.timestamp) > day;
    if (startsDay) day = dayOf(entry.timestamp);
    const receipt = receipts[index];
    const hasButtons = entry.state === "failed" || entry.state === "uploading";
    const endsRun = !sameRun(entry, entries[index + 1]);
    const showsStatus =
      hasButtons || !!entry.stopped || endsRun || gotFurther(receipt, receipts[index + 1]);
    return {
      entry,
      // A receipt is a new object each time, which would redraw every row.
      receipt: showsStatus ? receipt : undefined,
      startsDay,
      startsRun: !sameRun(entries[index - 1], entry),
      showsStatus,
    };
  });
}
