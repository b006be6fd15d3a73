import { canonicalJson, isEqual, type ManagedFieldsEntry, type StoredObject } from "../../core/index.js";
import { isConflict, isNotFound, objectKey } from "../../runtime/index.js";
import { changedPaths, hasManagers, lostPaths } from "./changes.js";
import type { Version } from "./definition.js";
import { isAboutObject, isFromAdmission, nameFields, Refusal, summarize } from "./failures.js";
import { fieldsOf, lacksDefault } from "./fields.js";
import type { Migration } from "./migration.js";
import { managedFieldsWith, outdatedEntries, restateOwners } from "./owners.js";
import type { Owner } from "./probe.js";

/** An endpoint through which the object can be written. */
interface Route {
  readonly version: Version;
  readonly subresource?: "status";
  /** It only suits an object that nobody has written since the storage version changed. */
  readonly isIndirect?: boolean;
  readonly mayChange?: boolean;
}

const MOST_ATTEMPTS = 30;

/** The migration of one object. */
export class Rewrite {
  readonly #migration: Migration;
  #object: StoredObject;
  /** Whether it is known to be in the storage version. */
  #isStored: boolean;
  // These two are kept after a conflict, so that the next attempt is quick enough for a busy object.
  #route: Route | undefined;
  #restated: { basis: string; owners: Owner[] } | undefined;

  constructor(migration: Migration, object: StoredObject) {
    this.#migration = migration;
    this.#object = object;
    this.#isStored = migration.definition.retired.length === 0;
  }

  /** Resolves to the resourceVersion of its last write, if that is the newest that it saw. Rejects with a `Refusal`. */
  async run(): Promise<string | undefined> {
    const { api, definition } = this.#migration;
    let reason: Refusal | undefined;
    for (let attempt = 0; attempt < MOST_ATTEMPTS; attempt++) {
      if (this.#isStored && outdatedEntries(definition, this.#object).length === 0) return undefined;
      let failure: Refusal | undefined;
      try {
        const written = await this.#write();
        this.#isStored = true;
        if (outdatedEntries(definition, written).length === 0) return written.metadata.resourceVersion;
        this.#route = undefined;
      } catch (error) {
        failure = asRefusal(error);
        if (isConflict(error)) await api.pause(Math.random() * 10 * attempt);
        else reason = failure;
      }
      const { uid, resourceVersion } = this.#object.metadata;
      const current = await api
        .get(definition.addressOf(definition.storage, this.#object))
        .catch((error: unknown) => {
          if (!isNotFound(error)) throw asRefusal(error);
        });
      if (current === undefined) return undefined;
      // A failure counts only if it was about the object as it is. Anyone's write stores it anew.
      if (current.metadata.resourceVersion !== resourceVersion) this.#isStored = true;
      else if (failure) throw failure;
      if (current.metadata.uid !== uid || this.#route?.isIndirect) this.#route = undefined;
      this.#object = current;
    }
    throw reason ?? new Refusal(`it changed during each of ${MOST_ATTEMPTS} attempts`);
  }

  async #write(): Promise<StoredObject> {
    if (!this.#isStored && !this.#migration.options.dropUnconverted) await this.#checkNothingIsLost();
    const entries = await this.#managedFields();
    const route = (this.#route ??= await this.#chooseRoute(entries));
    const [written, fault] = await this.#send(route, entries, false);
    if (fault === undefined || route.mayChange) return written;
    // It has been written, so another attempt would find nothing amiss.
    const subject = `migrateStorage stopped at ${objectKey(this.#object)}`;
    throw new Error(`${subject}: its write changed ${fault}, although the dry run did not`);
  }

  async #managedFields(): Promise<ManagedFieldsEntry[] | undefined> {
    const { definition } = this.#migration;
    const object = this.#object;
    const outdated = outdatedEntries(definition, object);
    if (outdated.length === 0) return undefined;
    const paths = [...fieldsOf(object, definition.storage.schema).keys()];
    const basis = canonicalJson([
      object.metadata.uid,
      outdated.map((entry) => ({ ...entry, time: undefined })),
      paths,
    ]);
    if (this.#restated?.basis !== basis)
      this.#restated = { basis, owners: await restateOwners(this.#migration, object) };
    return managedFieldsWith(definition, object, this.#restated.owners);
  }

  /** A dry run in an old version answers with what is left of the object after it has been stored. */
  async #checkNothingIsLost(): Promise<void> {
    const { api, definition } = this.#migration;
    const { storage, retired, hasWebhook } = definition;
    for (const version of retired) {
      if (!version.isServed || (!hasWebhook && isEqual(version.schema, storage.schema))) continue;
      const before = await api.get(definition.addressOf(version, this.#object));
      const address = definition.addressOf(version, before, version.hasStatus ? "status" : undefined);
      const { resourceVersion } = before.metadata;
      const after = await api
        .patch(address, { metadata: { resourceVersion } }, { dryRun: true })
        .catch((error: unknown) => {
          if (!isRejection(error)) throw error;
        });
      const lost = after ? lostPaths(before, after) : [];
      if (lost.length > 0) {
        const cause = `${storage.name} cannot store ${nameFields(lost)} of ${version.name}`;
        throw new Refusal(`${cause}; convert that, or give it up with dropUnconverted`);
      }
    }
  }

  /** The ways to write the object, best first. */
  #routes(): Route[] {
    const { storage, retired } = this.#migration.definition;
    const routes: Route[] = [{ version: storage }];
    if (this.#isStored) return routes;
    // The status ignores the spec's new defaults and most admission webhooks, but takes no managedFields.
    if (storage.hasStatus) routes.push({ version: storage, subresource: "status", isIndirect: true });
    // A write in the old version loses nothing only if that is how the object is stored, which a missing default proves.
    if (retired.length === 1 && retired[0]!.isServed && lacksDefault(fieldsOf(this.#object, storage.schema)))
      routes.push({ version: retired[0]!, isIndirect: true });
    return routes;
  }

  /** The first route on which a dry run changes nothing. */
  async #chooseRoute(entries: ManagedFieldsEntry[] | undefined): Promise<Route> {
    let refusal: Refusal | undefined;
    let changing: Route | undefined;
    for (const route of this.#routes()) {
      try {
        const [, fault] = await this.#send(route, entries, true);
        if (fault === undefined) return route;
        changing ??= route;
        const cause = `a write would change ${fault}, through a default or an admission webhook`;
        refusal ??= new Refusal(`${cause}; make that change first, or allow it with acceptMutations`);
      } catch (error) {
        if (!isRejection(error)) throw error;
        refusal ??= asRefusal(error);
      }
    }
    if (changing && this.#migration.options.acceptMutations) return { ...changing, mayChange: true };
    throw refusal!;
  }

  /** Also returns what the write changed, if anything. */
  async #send(
    { version, subresource }: Route,
    entries: ManagedFieldsEntry[] | undefined,
    dryRun: boolean,
  ): Promise<[StoredObject, string | undefined]> {
    const { api, definition } = this.#migration;
    const object = this.#object;
    const before =
      version.name === definition.storage.name
        ? object
        : await api.get(definition.addressOf(version, object));
    const given = subresource ? undefined : entries;
    // One empty entry is how a write clears them.
    const managedFields = given?.length === 0 ? [{}] : given;
    const patch = { metadata: { resourceVersion: object.metadata.resourceVersion, managedFields } };
    const after = await api.patch(definition.addressOf(version, object, subresource), patch, { dryRun });
    const paths = changedPaths(before, after, subresource);
    if (paths.length > 0) return [after, nameFields(paths)];
    return [
      after,
      hasManagers(after, given ?? object.metadata.managedFields) ? undefined : "metadata.managedFields",
    ];
  }
}

/** Whether validation or admission stands in the way of a write. */
function isRejection(error: unknown): boolean {
  return isAboutObject(error) && (isFromAdmission(error) || [400, 403, 422].includes(error.code));
}

/** Throws what would stop every other object too. */
function asRefusal(error: unknown): Refusal {
  if (error instanceof Refusal) return error;
  if (!isAboutObject(error)) throw error;
  return new Refusal(
    `${summarize(error)}; a write of your own, even an empty patch, shows its whole message`,
  );
}
