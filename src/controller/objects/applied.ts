// Tells from an object's managedFields that a server-side apply would change nothing.
import {
  type DeepReadonly,
  definedKeys,
  fieldOf,
  isBeyondSafeRange,
  isObject,
  type StoredObject,
} from "../../core/index.js";

type Fields = Readonly<Record<string, unknown>>;

export interface Applier {
  fieldManager: string;
  subresource?: string | undefined;
}

/**
 * True only if the manager owns exactly the fields of `desired`, with the same values. A value that the server
 * rewrites, as it does `0.5` to `500m`, makes this false, which costs a request that changes nothing.
 */
export function isApplied(desired: object, live: DeepReadonly<StoredObject>, applier: Applier): boolean {
  const entry = live.metadata.managedFields?.find(
    ({ manager, operation, subresource }) =>
      manager === applier.fieldManager && operation === "Apply" && subresource === applier.subresource,
  );
  if (entry?.fieldsV1 === undefined || entry.apiVersion !== live.apiVersion) return false;
  // Nobody owns an object's identity.
  const { apiVersion: _apiVersion, kind: _kind, metadata, ...content } = desired as Fields;
  const { name: _name, namespace: _namespace, uid: _uid, ...meta } = asFields(metadata);
  const ownsMetadata = definedKeys(meta).length > 0;
  return ownsObject(ownsMetadata ? { ...content, metadata: meta } : content, asFields(live), entry.fieldsV1);
}

function owns(desired: unknown, live: unknown, fields: Fields): boolean {
  // No members means that the value is owned whole.
  if (countMembers(fields) === 0) return isStoredAs(desired, live);
  if (Array.isArray(desired)) return Array.isArray(live) && ownsList(desired, live, fields);
  return isObject(desired) && isObject(live) && ownsObject(desired, live, fields);
}

function ownsObject(desired: Fields, live: Fields, fields: Fields): boolean {
  let unwanted = countMembers(fields);
  for (const name of Object.keys(desired)) {
    const value = desired[name];
    if (value === undefined) continue;
    const inner = fields[`f:${name}`];
    const stored = fieldOf(live, name);
    if (inner === undefined) {
      // A keyed list without items leaves no trace.
      if (!isEmptyList(value) || !isStoredAs([], stored)) return false;
    } else {
      if (!owns(value, stored, asFields(inner))) return false;
      unwanted -= 1;
    }
  }
  return unwanted === 0;
}

/** Others may own further items, but ours must stand in the order that we gave them. */
function ownsList(desired: readonly unknown[], live: readonly unknown[], fields: Fields): boolean {
  const members = Object.keys(fields)
    .filter((member) => member !== ".")
    .map((member) => ({ member, key: JSON.parse(member.slice(2)) as unknown }));
  const ours = live.flatMap((item) => {
    const found = members.find(({ member, key }) =>
      member.startsWith("k:") ? hasKey(item, key) : isStoredAs(item, key),
    );
    return found === undefined ? [] : [{ item, inner: asFields(fields[found.member]) }];
  });
  return (
    members.length === desired.length &&
    ours.length === desired.length &&
    ours.every(({ item, inner }, index) => owns(desired[index], item, inner))
  );
}

function hasKey(item: unknown, key: unknown): boolean {
  return Object.entries(asFields(key)).every(([name, value]) => fieldOf(item, name) === value);
}

/** Unlike `isEqual`, this takes an absent list for an empty one, since built-in kinds leave those out. */
function isStoredAs(desired: unknown, live: unknown): boolean {
  if (typeof desired === "string") return desired === live;
  const pairs: [unknown, unknown][] = [[desired, live]];
  for (const [given, stored] of pairs) {
    if (Array.isArray(given)) {
      const items = stored ?? [];
      if (!Array.isArray(items) || items.length !== given.length) return false;
      given.forEach((item, index) => pairs.push([item, items[index]]));
    } else if (isObject(given) && isObject(stored)) {
      const names = definedKeys(given);
      const isInBoth = (name: string): boolean => fieldOf(stored, name) !== undefined;
      if (names.length !== definedKeys(stored).length || !names.every(isInBoth)) return false;
      for (const name of names) pairs.push([given[name], stored[name]]);
    } else if (given !== stored || (typeof given === "number" && isBeyondSafeRange(given))) {
      // Two integers beyond 2^53 may differ only in the digits that a number does not hold.
      return false;
    }
  }
  return true;
}

function countMembers(fields: Fields): number {
  return Object.keys(fields).length - Number("." in fields);
}

function isEmptyList(value: unknown): boolean {
  return Array.isArray(value) && value.length === 0;
}

function asFields(value: unknown): Fields {
  return isObject(value) ? value : {};
}
