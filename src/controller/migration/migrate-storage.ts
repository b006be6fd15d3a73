import { checkOptions, type KindDescriptor, type ObjectList, type StoredObject } from "../../core/index.js";
import { atLeast, checkTransport, isExpired, type Transport } from "../../runtime/index.js";
import { Api } from "./api.js";
import { Definition, subjectOf } from "./definition.js";
import {
  isAboutObject,
  type MigrationFailure,
  Refusal,
  StorageMigrationError,
  summarize,
} from "./failures.js";
import type { Migration } from "./migration.js";
import { MIGRATION_OPTIONS, type MigrationOptions, type MigrationProgress } from "./options.js";
import { Rewrite } from "./rewrite.js";

const PAGE_SIZE = 500;
/** As long as a server waits for an admission webhook by default. */
const SETTLE_MS = 10_000;
const MOST_FRUITLESS_LISTS = 5;

/**
 * Stores every object of a custom kind in its CRD's storage version, restates its `managedFields` in that version, and
 * then trims `status.storedVersions`. Afterwards the other versions can be removed. `kind` may be of any version.
 * It changes no field or owner, and is safe to stop and to run again.
 */
export async function migrateStorage(
  transport: Transport,
  kind: KindDescriptor,
  options: MigrationOptions = {},
): Promise<MigrationProgress> {
  checkTransport(transport, "migrateStorage(await connect(), kind)");
  if (typeof kind?.plural !== "string")
    throw new TypeError("migrateStorage needs a kind, such as the generated Manor");
  const subject = subjectOf(kind);
  checkOptions(subject, options, MIGRATION_OPTIONS);
  const pageSize = Math.floor(atLeast(1, "pageSize", options.pageSize ?? PAGE_SIZE));
  const settleMs = atLeast(0, "settleMs", options.settleMs ?? SETTLE_MS);
  if (kind.builtin)
    throw new Error(`${subject}: a built-in kind has no CRD, and Kubernetes decides how it is stored`);

  const api = new Api(transport, options.signal);
  const definition = await Definition.read(api, kind);
  const { name: storageVersion, isServed } = definition.storage;
  if (!isServed) throw new Error(`${subject}: the storage version, ${storageVersion}, must be served`);
  await definition.settle(settleMs);

  const migration: Migration = { api, options, definition, oldPaths: new Map() };
  /** By uid, the resourceVersion at which each was left. */
  const migrated = new Map<string, string | undefined>();
  const failures = new Map<string, MigrationFailure>();
  const progress = (remaining: number): MigrationProgress => ({
    storageVersion,
    migrated: migrated.size,
    failed: failures.size,
    remaining,
  });
  // The second pass is for writes that were under way, in the old version, while the first went by.
  for (let passes = definition.retired.length > 0 ? 2 : 1; passes > 0; passes--) {
    for await (const [object, remaining] of listObjects(migration, pageSize, subject)) {
      const { uid, resourceVersion, namespace, name } = object.metadata;
      if (failures.has(uid) || migrated.get(uid) === resourceVersion) continue;
      const isNew = !migrated.has(uid);
      try {
        migrated.set(uid, await new Rewrite(migration, object).run());
      } catch (error) {
        if (!(error instanceof Refusal)) throw error;
        migrated.delete(uid);
        failures.set(uid, { namespace, name, reason: error.message });
      }
      if (isNew) await options.onProgress?.(progress(remaining));
      options.signal?.throwIfAborted();
    }
  }
  migration.definition = await migration.definition.refresh();
  if (failures.size > 0) throw new StorageMigrationError(subject, [...failures.values()]);
  await migration.definition.trimStoredVersions();
  return progress(0);
}

/** Each object once, with the number that follow it. The CRD is checked before each page. */
async function* listObjects(
  migration: Migration,
  limit: number,
  subject: string,
): AsyncGenerator<[StoredObject, number]> {
  const seen = new Set<string>();
  let token: string | undefined;
  for (let fruitless = 0; ;) {
    const definition = (migration.definition = await migration.definition.refresh());
    let page: ObjectList<StoredObject>;
    try {
      const response = await migration.api.read(definition.addressOf(definition.storage), {
        limit,
        continue: token,
      });
      page = response.body as typeof page;
    } catch (error) {
      if (!isExpired(error) || ++fruitless > MOST_FRUITLESS_LISTS)
        throw isAboutObject(error) ? new Error(`${subject}: cannot list them: ${summarize(error)}`) : error;
      // The server offers a token that goes on from the same key. Without one, the list starts again.
      token = error.status.metadata?.continue;
      continue;
    }
    for (const [index, object] of page.items.entries()) {
      if (seen.has(object.metadata.uid)) continue;
      seen.add(object.metadata.uid);
      fruitless = 0;
      yield [object, page.items.length - index - 1 + (page.metadata.remainingItemCount ?? 0)];
    }
    token = page.metadata.continue;
    if (!token) return;
  }
}
