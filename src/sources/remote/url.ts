import { explainFailure, readUrl } from "../documents/read.js";
import { displayInput } from "../resolve/names.js";
import { type ResolveContext, SourceError } from "../resolve/source.js";
import { cachedFile, checkDigest, digestOf, fingerprintOf, storeFile } from "./cache.js";

/** Parameters that say who asks, not what for. They may change without the input having changed. */
const CREDENTIAL = /^(?:x-amz-|x-goog-|[^=]*(?:token|key|secret|sig|auth|pass|credential|expires))/i;

/** The bytes at an http(s) URL, or those that the lock pins. */
export async function fetchUrl(url: string, { pins, fetches }: ResolveContext): Promise<Buffer> {
  const source = sourceOf(url);
  const pin = pins.choose({ source });
  const address = pin === undefined || pin.source === source ? url : pin.source;
  const name = displayInput(address);
  const download = (): Promise<Buffer> =>
    readUrl(address).catch((error: unknown) => {
      const { message, fix } = explainFailure(error as Error, true);
      throw new SourceError(name, message, fix);
    });
  const cached = pin && cachedFile(pin.digest);
  const bytes = cached?.bytes ?? (await fetches.once(address, name, download));
  if (!pins.lasting) return bytes;
  const digest = cached?.digest ?? digestOf(bytes);
  checkDigest(name, pin, digest);
  if (cached === undefined) await storeFile(bytes);
  pins.record(pin ?? { source, digest });
  return bytes;
}

export async function fetchUrlToFile(url: string, context: ResolveContext): Promise<string> {
  return (await storeFile(await fetchUrl(url, context))).path;
}

/** Any parameter may be a secret, so the lock gets only a fingerprint of them. */
function sourceOf(url: string): string {
  if (/^[^?@]*#query-\w{8}$/.test(url)) return url;
  const parameters = (/\?([^#]*)/.exec(url)?.[1] ?? "").split("&");
  const query = parameters.filter((parameter) => !CREDENTIAL.test(parameter)).join("&");
  return displayInput(url) + (query && `#query-${fingerprintOf(query)}`);
}
