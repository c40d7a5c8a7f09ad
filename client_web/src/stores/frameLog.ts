/** The latest frames in both directions, for the testers' panel. */

import { shallowReactive } from "vue";
import type { Traffic } from "../protocol/connection";

const MAX_FRAMES = 500;
const MAX_FRAME_LENGTH = 20_000;

export interface LoggedFrame extends Traffic {
  id: number;
  time: number;
  /** Characters left off the end of `text`. */
  omitted: number;
}

export class FrameLog {
  readonly frames = shallowReactive<LoggedFrame[]>([]);
  private count = 0;

  record(traffic: Traffic): void {
    const text = traffic.text.slice(0, MAX_FRAME_LENGTH);
    const omitted = traffic.text.length - text.length;
    this.frames.push({ ...traffic, text, omitted, id: this.count++, time: Date.now() });
    // Dropping a fifth at a time spares shifting the whole list for every delta.
    if (this.frames.length > MAX_FRAMES) this.frames.splice(0, MAX_FRAMES / 5);
  }

  clear(): void {
    this.frames.length = 0;
  }
}
