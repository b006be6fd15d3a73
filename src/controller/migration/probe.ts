// Asks the server which fields of an old version lie behind each field of the storage version. An apply that
// changes a field conflicts with its owners, and each conflict names the field as the owner's version does. The server
// finds conflicts before admission and validation, and also for a version that it no longer serves.
import { isEqual, type JsonObject, type ManagedFieldsEntry, type StoredObject } from "../../core/index.js";
import { type ApiError, isNotFound } from "../../runtime/index.js";
import {
  describeOwner,
  describePath,
  type FieldPath,
  type FieldSet,
  isWithin,
  nameOf,
  pathOf,
} from "../objects/field-sets.js";
import { isAboutObject, isFromAdmission } from "./failures.js";
import { ancestorsOf, type Field, type Fields, keysOf } from "./fields.js";
import type { Migration } from "./migration.js";
import { variantsFor } from "./variants.js";

export interface Owner {
  readonly entry: ManagedFieldsEntry;
  readonly fields: FieldSet;
}

/** For fields of the storage version, the old paths that a change of each conflicts with. */
export type Origins = Map<Field, readonly FieldPath[]>;

const STATUS = pathOf(["status"]);

export class Probe {
  readonly origins: Origins = new Map();
  /** The fields of which the converter took no other value. */
  readonly unanswered: FieldPath[] = [];
  readonly #migration: Migration;
  readonly #object: StoredObject;
  readonly #owners: readonly Owner[];
  readonly #variants = new Map<Field, unknown[]>();
  readonly #askedAlone = new Set<Field>();
  /** By a conflict's message and field. */
  readonly #paths = new Map<string, FieldPath>();

  /** The owners are those of one old version. */
  constructor(migration: Migration, object: StoredObject, owners: readonly Owner[], fields: Fields) {
    [this.#migration, this.#object, this.#owners] = [migration, object, owners];
    for (const field of fields.values()) {
      const variants = variantsFor(field);
      if (variants.length > 0) this.#variants.set(field, variants);
    }
    for (const { entry, fields: paths } of owners) {
      for (const path of paths)
        this.#paths.set(`conflict with ${describeOwner(entry)}\n${describePath(path)}`, path);
    }
  }

  /** Asks at once about all the fields that are expected to have the same owners, and halves a group that surprises. */
  async askInGroups(fields: readonly Field[] = [...this.#variants.keys()]): Promise<void> {
    const groups = new Map<string, Origins>();
    const claimed = new Set<FieldPath>();
    for (const field of fields) {
      const expected = this.#expected(field);
      const owners = this.#owners.map((owner) => expected.some((path) => owner.fields.has(path)));
      // One conflict cannot vouch for two fields.
      const isShared = expected.some((path) => claimed.has(path));
      for (const path of expected) claimed.add(path);
      const key = isShared ? field.path : [this.#subresourceOf(field), ...owners].join();
      groups.set(key, (groups.get(key) ?? new Map()).set(field, expected));
    }
    for (const group of groups.values()) {
      const members = [...group.keys()];
      if (members.length === 1) await this.#askAlone(members[0]!);
      else if (!(await this.#confirm(group))) {
        await this.askInGroups(members.slice(0, members.length >> 1));
        await this.askInGroups(members.slice(members.length >> 1));
      }
    }
  }

  /** In a group one change can hide another, and each field gets only one value. */
  async askAboutTheRest(): Promise<void> {
    for (const field of this.#variants.keys()) {
      if (!this.origins.has(field) && !this.#askedAlone.has(field)) await this.#askAlone(field);
    }
  }

  /** One old path or none. Fields tend to move with their container. */
  #expected(field: Field): readonly FieldPath[] {
    if (field.parts) return [];
    const moved = [field, ...ancestorsOf(field)].flatMap(({ path }) => {
      const old = this.#migration.oldPaths.get(path);
      return old === undefined ? [] : old + field.path.slice(path.length);
    });
    const isOwned = (path: FieldPath): boolean => this.#owners.some(({ fields }) => fields.has(path));
    return [...moved, field.path].filter(isOwned).slice(0, 1);
  }

  async #confirm(expected: Origins): Promise<boolean> {
    const values = new Map([...expected.keys()].map((field) => [field, this.#variants.get(field)![0]]));
    const paths = [...new Set([...expected.values()].flat())].sort();
    if (!isEqual(await this.#conflicts(values), paths)) return false;
    if (paths.length > 0) for (const [field, origins] of expected) this.origins.set(field, origins);
    return true;
  }

  #learn(field: Field, origins: readonly FieldPath[]): void {
    this.origins.set(field, origins);
    let old = origins[0]!;
    for (const { path, step } of [field, ...ancestorsOf(field)]) {
      this.#migration.oldPaths.set(path, old);
      if (!old.endsWith(step)) break;
      old = old.slice(0, -step.length);
    }
  }

  async #askAlone(field: Field): Promise<void> {
    this.#askedAlone.add(field);
    let isAnswered = false;
    for (const variant of this.#variants.get(field)!) {
      const found = await this.#conflicts(new Map([[field, variant]]));
      if (!Array.isArray(found)) continue;
      isAnswered = true;
      if (found.length > 0) return this.#learn(field, found);
    }
    if (isAnswered) return;
    // If an apply fails with no change at all, the converter is down rather than strict.
    const outcome = await this.#conflicts(new Map());
    if (!Array.isArray(outcome)) throw outcome;
    if (field.parts === undefined) this.unanswered.push(field.path);
  }

  #subresourceOf(field: Field | undefined): string | undefined {
    return this.#migration.definition.storage.hasStatus && field && isWithin(field.path, STATUS)
      ? "status"
      : undefined;
  }

  /** The old paths, sorted, or the error if the server did not get as far as comparing. */
  async #conflicts(values: ReadonlyMap<Field, unknown>): Promise<FieldPath[] | ApiError> {
    const { api, definition } = this.#migration;
    const object = this.#object;
    const [first] = values.keys();
    const content = withOnly(values);
    const { name, uid } = object.metadata;
    // With this stale resourceVersion, an apply that has no conflict ends before validation.
    const metadata = { ...(content["metadata"] as object), name, uid, resourceVersion: "1" };
    const body = { ...content, apiVersion: object.apiVersion, kind: object.kind, metadata };
    try {
      await api.tryApply(definition.addressOf(definition.storage, object, this.#subresourceOf(first)), body);
      return [];
    } catch (error) {
      if (!isAboutObject(error)) throw error;
      if (isFromAdmission(error)) return [];
      if (isNotFound(error)) throw error;
      if (error.code !== 409) return error;
      const causes = error.status.details?.causes ?? [];
      const paths = causes.flatMap(({ message, field }) => this.#paths.get(`${message}\n${field}`) ?? []);
      return [...new Set(paths)].sort();
    }
  }
}

/** An applied configuration with these values, and the keys of the items that hold them. */
function withOnly(values: ReadonlyMap<Field, unknown>): JsonObject {
  const needed = new Set([...values.keys()].flatMap((field) => [field, ...ancestorsOf(field)]));
  const build = (field: Field): unknown => {
    if (field.parts === undefined) return values.get(field);
    const parts = field.parts.filter((part) => needed.has(part));
    if (!Array.isArray(field.value))
      return Object.fromEntries(parts.map((part) => [nameOf(part.step), build(part)]));
    const items = parts.map((item) => ({ ...keysOf(item.value, field.schema!), ...(build(item) as object) }));
    return values.has(field) ? [...items, values.get(field)] : items;
  };
  const root = [...needed].find(({ parent }) => parent === undefined);
  return root ? (build(root) as JsonObject) : {};
}
