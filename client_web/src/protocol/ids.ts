import { bytesToNumberBE, randomBytes } from "@noble/ciphers/utils.js";

/** Random, so tabs and devices need not agree on a counter. Always from 2^62 to 2^63 - 1. */
export function newLocalMessageId(): string {
  return ((bytesToNumberBE(randomBytes(8)) >> 2n) | (1n << 62n)).toString();
}

/** Orders two uids or two sequences. */
export function compareIds(a: string, b: string): number {
  return a.length - b.length || (a < b ? -1 : Number(a > b));
}
