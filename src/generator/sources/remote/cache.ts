// kgen's cache on disk. Entries are made aside and renamed into place. So runs share the cache without a lock,
// and one that is killed leaves only a staging folder.
import { createHash } from "node:crypto";
import { existsSync, readFileSync, renameSync, utimesSync } from "node:fs";
import { mkdir, mkdtemp, rename, rm, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { cacheFolder } from "../../../runtime/index.js";
import { retryWhileBusy } from "../../common/busy-files.js";
import { entriesOf, statOf } from "../folders.js";
import { withoutLogin } from "../resolve/names.js";
import { SourceError } from "../resolve/source.js";
import type { Pin } from "./pins.js";

const DAY_MS = 24 * 60 * 60 * 1000;
const UNUSED_MS = 30 * DAY_MS;
const KINDS = ["git", "files", "urls"] as const;

export function digestOf(content: Uint8Array | string): string {
  return `sha256:${createHash("sha256").update(content).digest("hex")}`;
}

/** Stands for text that the lock must tell apart but may not hold. */
export function fingerprintOf(text: string): string {
  return digestOf(text).slice(-8);
}

export function entryPath(kind: (typeof KINDS)[number], name: string): string {
  return join(cacheFolder(), "sources", kind, name);
}

/** Call it before reading an entry, so that no other run drops it meanwhile. */
export function markUsed(entry: string): void {
  try {
    utimesSync(entry, new Date(), new Date());
  } catch {
    // It is not there, or the cache is read-only.
  }
}

/** Each entry leaves in one step, so no run finds half of one. A failure costs only space. */
export async function dropUnusedSources(): Promise<void> {
  const unused = KINDS.flatMap((kind) => olderThan(UNUSED_MS, entryPath(kind, "")));
  for (const entry of unused) {
    await withStaging(async (staging) => {
      const aside = join(staging, "unused");
      if (!isOlderThan(UNUSED_MS, entry)) return;
      renameSync(entry, aside);
      // Another run may have marked it between those two steps.
      if (!isOlderThan(UNUSED_MS, aside)) await publish(aside, entry);
    }).catch(() => {});
  }
}

/** Lends an empty folder on the cache's own file system. */
export async function withStaging<T>(use: (folder: string) => Promise<T>): Promise<T> {
  const parent = join(cacheFolder(), "sources", "staging");
  let folder: string;
  try {
    await mkdir(parent, { recursive: true, mode: 0o700 });
    folder = await mkdtemp(join(parent, "run-"));
  } catch (error) {
    const fix = "set KGEN_CACHE_DIR to a folder that you may write to";
    throw new SourceError(cacheFolder(), `cannot write to kgen's cache: ${(error as Error).message}`, fix);
  }
  try {
    return await use(folder);
  } finally {
    await removeAll([folder, ...olderThan(DAY_MS, parent)]);
  }
}

function olderThan(ms: number, folder: string): string[] {
  return entriesOf(folder)
    .map(({ name }) => join(folder, name))
    .filter((path) => isOlderThan(ms, path));
}

function isOlderThan(ms: number, path: string): boolean {
  return Date.now() - (statOf(path)?.mtimeMs ?? Infinity) > ms;
}

async function removeAll(paths: readonly string[]): Promise<void> {
  await Promise.allSettled(paths.map((path) => rm(path, { recursive: true, force: true })));
}

/** Another run may have put the same content there first, and may be reading it. */
export async function publish(staged: string, entry: string): Promise<void> {
  await mkdir(dirname(entry), { recursive: true, mode: 0o700 });
  retryWhileBusy(() => {
    try {
      renameSync(staged, entry);
    } catch (error) {
      if (!existsSync(entry)) throw error;
    }
  });
}

/** Takes a damaged entry away in one step. */
export async function discard(entry: string): Promise<void> {
  await withStaging((staging) => rename(entry, join(staging, "damaged")).catch(() => {}));
}

export interface CachedFile {
  path: string;
  bytes: Buffer;
  digest: string;
}

/** Undefined if the cache lacks it, or has it damaged. */
export function cachedFile(digest: string): CachedFile | undefined {
  const path = fileEntry(digest);
  markUsed(path);
  if (statOf(path)?.isFile() !== true) return undefined;
  const bytes = readFileSync(path);
  return digestOf(bytes) === digest ? { path, bytes, digest } : undefined;
}

export async function storeFile(bytes: Buffer): Promise<CachedFile> {
  const digest = digestOf(bytes);
  const path = fileEntry(digest);
  if (cachedFile(digest) === undefined) await writeEntry(path, bytes);
  return { path, bytes, digest };
}

/** Whether this URL is known to have given these bytes. */
export function hasReceipt(url: string, digest: string): boolean {
  const entry = receiptEntry(url, digest);
  markUsed(entry);
  return existsSync(entry);
}

export function storeReceipt(url: string, digest: string): Promise<void> {
  return writeEntry(receiptEntry(url, digest), "");
}

function receiptEntry(url: string, digest: string): string {
  return entryPath("urls", digestOf(`${digest} ${withoutLogin(url)}`).replace(":", "-"));
}

/** The digests by which an earlier run knew the formatted files of an output folder. */
export function readRecord(output: string): string[] {
  try {
    return readFileSync(recordEntry(output), "utf8").split("\n");
  } catch {
    return [];
  }
}

/** Failing to store it costs only time. The records of folders that may be long gone are removed. */
export async function storeRecord(output: string, digests: readonly string[]): Promise<void> {
  const entry = recordEntry(output);
  await writeEntry(entry, digests.join("\n")).catch(() => {});
  await removeAll(olderThan(UNUSED_MS, dirname(entry)));
}

function recordEntry(output: string): string {
  return join(cacheFolder(), "formatted", digestOf(output).replace(":", "-"));
}

function writeEntry(entry: string, content: Buffer | string): Promise<void> {
  return withStaging(async (staging) => {
    await writeFile(join(staging, "file"), content);
    await publish(join(staging, "file"), entry);
  });
}

function fileEntry(digest: string): string {
  return entryPath("files", digest.replace(":", "-"));
}

export function checkDigest(name: string, pin: Pin | undefined, digest: string): void {
  if (pin === undefined || pin.digest === digest) return;
  throw new SourceError(
    name,
    `its digest is ${digest}, but kgen.lock has ${pin.digest}`,
    "find out why the content has changed; if you trust it, run `kgen update`",
  );
}
