/** From a login token to the CONNECT password. Pure JavaScript: plain HTTP has no `crypto.subtle`. */

import { cbc } from "@noble/ciphers/aes.js";
import { concatBytes, hexToBytes } from "@noble/ciphers/utils.js";
import { fromBase64 } from "./base64";

const TOKEN_KEY = hexToBytes("001122334455667778797a7b7c7d7e7f");
/** Both plaintexts open with four bytes that nobody reads. */
const PREFIX = hexToBytes("6994f900");

/** Returns null if `token` is not a login token. */
export function passwordFor(token: string): string | null {
  try {
    const plain = cbc(TOKEN_KEY, TOKEN_KEY).decrypt(fromBase64(token));
    const [credential, secret] = new TextDecoder().decode(plain.slice(PREFIX.length)).split("|");
    if (!credential || !secret) return null;
    const key = new TextEncoder().encode(secret).slice(0, 16);
    const body = concatBytes(PREFIX, fromBase64(credential));
    const zeroFill = new Uint8Array((4 - (body.length % 4)) % 4);
    return btoa(String.fromCharCode(...cbc(key, key).encrypt(concatBytes(body, zeroFill))));
  } catch {
    return null;
  }
}
