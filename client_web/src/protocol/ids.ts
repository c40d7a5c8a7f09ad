/** Ids come from `getRandomValues`, the only part of Web Crypto that plain HTTP pages get. */

import { bytesToHex, bytesToNumberBE } from "@noble/ciphers/utils.js";

function randomBytes(length: number): Uint8Array {
  return crypto.getRandomValues(new Uint8Array(length));
}

/** A version 4 UUID. */
export function newClientId(): string {
  const hex = bytesToHex(randomBytes(15));
  const variant = (8 + Number(bytesToNumberBE(randomBytes(1)) % 4n)).toString(16);
  return hex.replace(/(.{8})(.{4})(.{3})(.{3})(.{12})/, `$1-$2-4$3-${variant}$4-$5`);
}

/** Random, so tabs and devices need not agree on a counter. Always from 2^62 to 2^63 - 1. */
export function newLocalMessageId(): string {
  return ((bytesToNumberBE(randomBytes(8)) >> 2n) | (1n << 62n)).toString();
}

/** Orders two uids or two sequences. */
export function compareIds(a: string, b: string): number {
  return a.length - b.length || (a < b ? -1 : Number(a > b));
}
