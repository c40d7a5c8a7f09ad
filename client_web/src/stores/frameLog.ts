/** The latest frames in both directions, for the testers' panel. */

import { shallowRef, triggerRef } from "vue";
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
  /** A plain array, since shifting a reactive one would cost more than drawing an answer. */
  readonly frames = shallowRef<LoggedFrame[]>([]);
  private count = 0;

  record(traffic: Traffic): void {
    const text = traffic.text.slice(0, MAX_FRAME_LENGTH);
    const omitted = traffic.text.length - text.length;
    const frames = this.frames.value;
    frames.push({ ...traffic, text, omitted, id: this.count++, time: Date.now() });
    if (frames.length > MAX_FRAMES) frames.shift();
    triggerRef(this.frames);
  }

  clear(): void {
    this.frames.value = [];
  }
}
