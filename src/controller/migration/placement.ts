// Finds the place in the storage version of each path that an old version's managers own. The server has told where
// the values are. What remains is what no apply can conflict over: list items, their keys, and containers.
import { canonicalJson, isEqual, isObject } from "../../core/index.js";
import {
  type FieldPath,
  type FieldSet,
  fieldStep,
  isWithin,
  keyOf,
  nameOf,
  pathOf,
} from "../objects/field-sets.js";
import { ancestorsOf, type Field, type Fields, unpack } from "./fields.js";
import type { Origins, Owner } from "./probe.js";

/** A path of the old version that is owned, or leads to one that is. */
interface OldField {
  readonly path: FieldPath;
  readonly step: string;
  readonly parent: OldField | undefined;
  readonly parts: OldField[];
  /** The values below it that the server has placed, by their old paths. */
  readonly values: [FieldPath, Field][];
  /** Undefined if unknown. Empty if the storage version needs nothing in its stead. */
  places: Field[] | undefined;
}

/** By each of its keys, a field and all its keys. */
type KeyIndex = Map<string, [Field, readonly string[]][]>;

const ANNOTATIONS = pathOf(["metadata", "annotations"]);

export class Placement {
  readonly #fields: Fields;
  readonly #origins: Origins;
  readonly #owners: readonly Owner[];
  readonly #old = new Map<FieldPath, OldField>();
  /** The fields that stand for one of the old version. */
  readonly #placed: ReadonlySet<Field>;
  #keyIndex: KeyIndex | undefined;

  constructor(fields: Fields, owners: readonly Owner[], origins: Origins) {
    [this.#fields, this.#owners, this.#origins] = [fields, owners, origins];
    this.#oldAt("").places = [fields.get("")!];
    for (const owner of owners) for (const path of owner.fields) this.#oldAt(path);
    for (const [field, paths] of origins) {
      for (const path of paths) {
        const old = this.#oldAt(path);
        (old.places ??= []).push(field);
        for (let above = old.parent; above; above = above.parent) above.values.push([path, field]);
      }
    }
    for (const old of this.#old.values()) old.places ??= this.#locate(old);
    this.#placed = new Set([...this.#old.values()].flatMap(({ places }) => places ?? []));
  }

  knows(path: FieldPath): boolean {
    return this.#old.get(path)!.places !== undefined;
  }

  /** What the owner of a known old path owns in the storage version. */
  pathsFor(path: FieldPath, isApplier: boolean): FieldPath[] {
    const old = this.#old.get(path)!;
    // An applier owns no struct, map or list that has parts, and an updater owns those that it created.
    const isOwnable = (field: Field): boolean =>
      !isApplier || field.role !== "property" || !field.parts?.length;
    const whole = old.places!.flatMap((field) =>
      this.#origins.has(field) ? subtreeOf(field).filter(isOwnable) : field,
    );
    const items = old
      .places!.flatMap((field) => this.#newAround(field))
      .filter(({ role }) => role !== "property");
    const keys = items.flatMap(({ parts = [] }) => parts.filter(({ role }) => role === "key"));
    const wrappers = old.parts
      .flatMap(({ places = [] }) => places.flatMap((field) => this.#newAround(field)))
      .filter(({ role }) => role === "property" && !isApplier);
    return [...whole, ...items, ...keys, ...wrappers].map((field) => field.path);
  }

  /** The containers around a field that the old version does not have. */
  #newAround(field: Field): Field[] {
    const ancestors = ancestorsOf(field);
    return ancestors.slice(
      0,
      ancestors.findIndex((ancestor) => this.#placed.has(ancestor)),
    );
  }

  #oldAt(path: FieldPath): OldField {
    let old = this.#old.get(path);
    if (old !== undefined) return old;
    const cut = path.lastIndexOf("\n");
    const parent = path === "" ? undefined : this.#oldAt(path.slice(0, cut));
    old = { path, step: path.slice(cut), parent, parts: [], values: [], places: undefined };
    parent?.parts.push(old);
    this.#old.set(path, old);
    return old;
  }

  #locate(old: OldField): Field[] | undefined {
    const parent = old.parent!;
    const homes = parent.places ?? [];
    if (homes.length > 0 && homes.every(({ parts }) => parts === undefined)) return homes;
    const fits = (field: Field): boolean =>
      old.values.length > 0
        ? old.values.some(([, value]) => isWithin(value.path, field.path))
        : !this.#origins.has(field);
    const unmoved = [...homes.map(({ path }) => path + old.step), old.path]
      .map((path) => this.#fields.get(path))
      .find((field) => field && fits(field));
    if (unmoved) return [unmoved];
    const name = nameOf(old.step);
    if (name === undefined) return this.#locateItem(old, fits);
    const keys = parent.step.startsWith("\nk:") ? (keyOf(parent.step) as Record<string, unknown>) : {};
    if (Object.hasOwn(keys, name) && parent.places)
      return homes.flatMap(({ parts = [] }) =>
        parts.filter((part) => part.role === "key" && part.value === keys[name]),
      );
    return old.parts.length > 0 ? this.#locateByValues(old) : undefined;
  }

  /** A container has moved to wherever one of its values is found by the same steps. */
  #locateByValues(old: OldField): Field[] {
    for (const [path, field] of old.values) {
      const steps = path.slice(old.path.length);
      const home = field.path.endsWith(steps)
        ? this.#fields.get(field.path.slice(0, -steps.length))
        : undefined;
      if (home && !this.#old.has(home.path)) return [home];
    }
    return [];
  }

  /** An item is recognised by the values of its keys. */
  #locateItem(old: OldField, fits: (field: Field) => boolean): Field[] | undefined {
    const keys = textsOf(keyOf(old.step));
    const hasKeys = (texts: readonly string[]): boolean => keys.every((key) => texts.includes(key));
    if (old.values.length > 0) {
      const around = new Set(old.values.flatMap(([, field]) => [field, ...ancestorsOf(field)]));
      return [...around].filter((field) => identitiesOf(field).some(hasKeys));
    }
    const alike = (this.#withKey().get(keys[0]!) ?? []).filter(([, texts]) => hasKeys(texts));
    let found = [...new Set(alike.map(([field]) => field))].filter(
      (field) => fits(field) && !this.#old.has(field.path),
    );
    found = preferring(nearest(found, old), ({ step }) => step === old.step);
    found = preferring(
      found,
      (field) => (field.role === "item" ? field.parent! : field).step === old.parent!.step,
    );
    return found.length === 1 || (found.length > 1 && this.#areAlike(old, found.length)) ? found : undefined;
  }

  #withKey(): KeyIndex {
    if (this.#keyIndex) return this.#keyIndex;
    const index: KeyIndex = new Map();
    for (const field of this.#fields.values()) {
      for (const texts of identitiesOf(field))
        for (const text of texts)
          if (!index.get(text)?.push([field, texts])) index.set(text, [[field, texts]]);
    }
    return (this.#keyIndex = index);
  }

  /** Whether there are that many moved items with these keys, all with the same owners, so that any match will do. */
  #areAlike(item: OldField, count: number): boolean {
    const twins = [...this.#old.values()].filter(
      ({ step, path }) => step === item.step && !this.#fields.has(path),
    );
    const hasSameOwners = ({ path }: OldField): boolean =>
      this.#owners.every(({ fields }) => fields.has(path) === fields.has(item.path));
    return twins.length === count && twins.every(hasSameOwners);
  }

  /**
   * For a container in which the old version's managers own nothing: the only one of its name, or else the only empty
   * one of a new name. `before` is the object in the old version.
   */
  containerFor(path: FieldPath, before: Fields | undefined): FieldPath | undefined {
    const old = this.#old.get(path)!;
    const isHollow = ({ parts }: Field): boolean => parts?.length === 0;
    const free = [...this.#fields.values()].filter((field) => field.parts && !this.#placed.has(field));
    let found = free.filter(({ step }) => step === old.step);
    if (found.length === 0 && before?.get(path)?.parts?.length === 0) {
      const names = new Set([...before.values()].filter(isHollow).map(({ step }) => step));
      found = free.filter((field) => isHollow(field) && !names.has(field.step));
    }
    found = nearest(found, old);
    return found.length === 1 ? found[0]!.path : undefined;
  }

  /**
   * By a list's step, the new annotation whose JSON has a list of that name. That may be a mere copy, so there are none
   * while a value of unknown origin could be the list instead. `owned` is what the storage version's managers own.
   */
  packedLists(owned: FieldSet): Map<string, FieldPath> {
    const lists = new Map<string, FieldPath>();
    for (const field of this.#fields.values()) {
      const { path, value, parts, schema } = field;
      if (parts || this.#old.has(path)) continue;
      if (isWithin(path, ANNOTATIONS)) for (const step of listStepsIn(unpack(value))) lists.set(step, path);
      else if (!this.#placed.has(field) && !owned.has(path) && !isEqual(value, schema?.default))
        return new Map();
    }
    return lists;
  }
}

/** Those inside the closest parent whose place is known, if any are. */
function nearest(fields: Field[], { parent }: OldField): Field[] {
  const homes = parent!.places ?? [];
  if (homes.length === 0) return nearest(fields, parent!);
  return preferring(fields, ({ path }) => homes.some((home) => isWithin(path, home.path)));
}

function listStepsIn(value: unknown): string[] {
  if (typeof value !== "object" || value === null) return [];
  return Object.entries(value).flatMap(([name, member]) => [
    ...(Array.isArray(member) ? [fieldStep(name)] : []),
    ...listStepsIn(member),
  ]);
}

function subtreeOf(field: Field): Field[] {
  return [field, ...(field.parts ?? []).flatMap(subtreeOf)];
}

function preferring(fields: Field[], isBetter: (field: Field) => boolean): Field[] {
  return fields.some(isBetter) ? fields.filter(isBetter) : fields;
}

/** As text, since a number may have become a name. */
function textsOf(value: unknown): string[] {
  const members = isObject(value) ? Object.values(value) : [value];
  return members.map((member) => (typeof member === "string" ? member : canonicalJson(member)));
}

/** The keys of an item or a map's entry, or the values of each item of an atomic list. */
function identitiesOf({ role, step, value, parts }: Field): string[][] {
  if (role === "item") return [textsOf(keyOf(step))];
  const items = parts === undefined && Array.isArray(value) ? value.map(textsOf) : [];
  return role === "entry" ? [[nameOf(step)!], ...items] : items;
}
