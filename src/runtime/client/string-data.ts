import { isRecord } from "../../core/index.js";
import { utf8Bytes } from "../rest/headers.js";

/**
 * A Secret with its `stringData` moved into `data`; anything else as it is. The server moves it too, but only after
 * noting who owns which key, so a key that was applied as `stringData` would never be removed by a later apply.
 */
export function withoutStringData<T extends object>(object: T): T {
  const { stringData, ...secret } = object as Record<string, unknown>;
  if (secret.apiVersion !== "v1" || secret.kind !== "Secret" || !isRecord(stringData)) return object;
  const entries = Object.entries(stringData).filter(([, text]) => text !== undefined);
  // What is malformed is left for the server to refuse.
  if (entries.some(([, text]) => typeof text !== "string") || !isRecord(secret.data ?? {})) return object;
  const encoded = entries.map(([key, text]) => [key, btoa(utf8Bytes(text as string))]);
  return { ...secret, data: { ...(secret.data as object), ...Object.fromEntries(encoded) } } as T;
}
