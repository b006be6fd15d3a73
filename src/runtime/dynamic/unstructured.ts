import {
  type DeepReadonly,
  getBigInt,
  type KindDescriptor,
  type KindTypes,
  type KubernetesObject,
  type ObjectMeta,
  type Scope,
  type StoredMeta,
  type StoredObject,
  type Verb,
} from "../../core/index.js";
import { locate, mismatch, read, removeNested, setNested, typeName, type FieldPath } from "./nested.js";

/** An object of any kind, as plain JSON. */
export interface Unstructured {
  apiVersion: string;
  kind: string;
  metadata: ObjectMeta;
  [field: string]: unknown;
}

/** An object of any kind that came from the server. */
export interface StoredUnstructured extends Unstructured {
  metadata: StoredMeta;
}

/** What the compiler knows about a kind that is known only at run time. */
export interface UnstructuredTypes extends KindTypes {
  /** The union admits generated types, which as interfaces have no index signature. */
  object: Unstructured | KubernetesObject;
  stored: StoredUnstructured;
  scope: Scope;
  verbs: Verb;
  fields: string;
  builtin: true;
}

/** What came from the server stays stored, and what came from a cache stays readonly. */
type Narrowed<Value, T extends KindTypes> =
  Value extends DeepReadonly<StoredObject>
    ? Value extends StoredObject
      ? T["stored"]
      : DeepReadonly<T["stored"]>
    : T["object"];

function get(object: object, path: FieldPath): unknown {
  const place = locate(object, path);
  return place && read(place);
}

function getAs<T>(object: object, path: FieldPath, type: string): T | undefined {
  const value = get(object, path) ?? undefined;
  if (value !== undefined && typeName(value) !== type) throw mismatch(path, value, type);
  return value as T | undefined;
}

function isKind(value: unknown, { apiVersion, kind }: Pick<KindDescriptor, "apiVersion" | "kind">): boolean {
  const object = value as Partial<KubernetesObject> | null | undefined;
  const hasMetadata = typeName(object?.metadata ?? undefined) === "object";
  return hasMetadata && object?.apiVersion === apiVersion && object.kind === kind;
}

/**
 * Reads and changes nested fields. A getter returns the value itself, not a copy, and undefined if the field is
 * absent or null; it throws a `TypeError` that names the path if the value has another type.
 */
export const Unstructured = {
  /** Any value, null included. */
  get,
  getString: (object: object, path: FieldPath): string | undefined => getAs(object, path, "string"),
  getNumber: (object: object, path: FieldPath): number | undefined => getAs(object, path, "number"),
  getBoolean: (object: object, path: FieldPath): boolean | undefined => getAs(object, path, "boolean"),
  getArray: (object: object, path: FieldPath): unknown[] | undefined => getAs(object, path, "array"),
  getObject: (object: object, path: FieldPath): Record<string, unknown> | undefined =>
    getAs(object, path, "object"),

  /** An integer with all its digits, even beyond 2^53. */
  getBigInt: (object: object, path: FieldPath): bigint | undefined => {
    const place = locate(object, path);
    const value = place && read(place);
    if (!place || value == null) return undefined;
    if (typeof value !== "bigint" && !Number.isInteger(value)) throw mismatch(path, value, "integer");
    return getBigInt(place.container, place.key);
  },

  /** Creates the objects and arrays on the way. A bigint keeps its digits. */
  set: (object: object, path: FieldPath, value: unknown): void => setNested(object, path, value),
  /** Returns whether the field or element was there. */
  remove: (object: object, path: FieldPath): boolean => removeNested(object, path),

  /** Narrows to a generated kind by `apiVersion` and `kind`. A validator also checks the fields. */
  is: <Value, T extends KindTypes>(
    value: Value,
    kind: KindDescriptor<T>,
  ): value is Value & Narrowed<Value, T> => isKind(value, kind),

  /** Like `is`, but returns the same object under the kind's type, or throws a `TypeError`. */
  as: <Value, T extends KindTypes>(value: Value, kind: KindDescriptor<T>): Narrowed<Value, T> => {
    if (isKind(value, kind)) return value as unknown as Narrowed<Value, T>;
    const { apiVersion, kind: name, metadata } = (value ?? {}) as Partial<KubernetesObject>;
    const found =
      apiVersion && name && metadata ? `${apiVersion} ${name}` : "no apiVersion, kind and metadata";
    throw new TypeError(`expected ${kind.apiVersion} ${kind.kind}, but found ${found}`);
  },
} as const;
