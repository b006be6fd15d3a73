import { legacyHookDecode } from "@exodus/bytes/encoding-lite.js";

/** A file's text as kubectl reads it: UTF-8, or UTF-16 by its mark. Bytes that are neither become U+FFFD. */
export function decodeText(bytes: Uint8Array): string {
  return legacyHookDecode(bytes);
}
