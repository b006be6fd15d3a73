import { explainFailure, readUrl } from "../documents/read.js";
import { displayInput, withoutLogin } from "../resolve/names.js";
import { type ResolveContext, SourceError } from "../resolve/source.js";
import {
  cachedFile,
  checkDigest,
  digestOf,
  fingerprintOf,
  hasReceipt,
  storeFile,
  storeReceipt,
} from "./cache.js";
import type { Pin } from "./pins.js";

type Download = (url: string) => Promise<Buffer>;

/**
 * The bytes at an http(s) URL, or those that the lock pins. A query may hold a secret, so the lock has none, and
 * no name tells a token from a file's name. So a query that is new here is downloaded, and must give the pinned bytes.
 */
export async function fetchUrl(url: string, context: ResolveContext, download?: Download): Promise<Buffer> {
  const { pins } = context;
  if (!pins.lasting) return downloadOnce(url, context, download);
  const wanted = { source: sourceOf(url) };
  const isFromUrl = ({ source, digest }: Pin): boolean =>
    source === exactSourceOf(url) || hasReceipt(url, digest);
  const likely = pins.choose(wanted, isFromUrl);
  const cached = likely && (pins.isPast || isFromUrl(likely)) ? cachedFile(likely.digest) : undefined;
  if (likely !== undefined && cached !== undefined) {
    pins.record(likely);
    return cached.bytes;
  }

  const hasMoved = likely !== undefined && displayInput(likely.source) !== displayInput(url);
  const address = hasMoved ? likely.source : url;
  const bytes = await downloadOnce(address, context, download);
  const digest = digestOf(bytes);
  // Several inputs may differ only in their queries.
  const pin = pins.isPast ? likely : pins.choose(wanted, (other) => other.digest === digest);
  checkDigest(displayInput(address), pin, digest);
  await storeFile(bytes);
  await storeReceipt(address, digest);
  pins.record(pin ?? { ...wanted, digest });
  return bytes;
}

export function downloadOnce(
  url: string,
  { fetches }: ResolveContext,
  download: Download = readUrl,
): Promise<Buffer> {
  const name = displayInput(url);
  return fetches.once(url, name, () =>
    download(url).catch((error: unknown) => {
      if (error instanceof SourceError) throw error;
      const { message, fix } = explainFailure(error as Error, true);
      throw new SourceError(name, message, fix);
    }),
  );
}

/** What the lock calls a URL. */
export function sourceOf(url: string): string {
  return displayInput(url) + queryMarkOf(url);
}

/** What the lock has in place of a query. */
export function queryMarkOf(url: string): string {
  return queryOf(url) && "#query";
}

/** A source that proves the URL unchanged. A lock may have a fingerprint of the query. */
function exactSourceOf(url: string): string {
  const query = queryOf(url);
  return displayInput(url) + (query && `#query-${fingerprintOf(query)}`);
}

function queryOf(url: string): string {
  return /^[^?#]*\?([^#]*)/.exec(withoutLogin(url))?.[1] ?? "";
}
