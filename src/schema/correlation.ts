import { exactAt, fieldOf, isEqual, isObject } from "../core/index.js";
import { type LinkedSchema, shapeOfField } from "./linked-schema.js";
import { OBJECT_META } from "./object-meta-schema.js";

/** A part of an updated object, and the part of the old object that the server takes it to replace. */
export class Correlation {
  readonly value: unknown;
  readonly old: unknown;
  readonly #shape: LinkedSchema;
  readonly #children = new Map<string | number, Correlation>();
  #oldItems: Map<string | undefined, unknown> | undefined;
  #isUnchanged: boolean | undefined;

  constructor(value: unknown, old: unknown, shape: LinkedSchema) {
    this.value = value;
    this.old = old;
    this.#shape = shape;
  }

  /** Undefined for a field that is new, or that the schema does not describe. */
  field(key: string): Correlation | undefined {
    const { value, old } = this;
    if (!isObject(value) || !isObject(old) || !Object.hasOwn(value, key) || !Object.hasOwn(old, key))
      return undefined;
    // A CRD cannot describe the rest of an object's metadata.
    if (this.#shape.id === OBJECT_META && key !== "name" && key !== "generateName") return undefined;
    return this.#child(key, exact(value, key), exact(old, key), shapeOfField(this.#shape, key));
  }

  /** Only the items of a list map have a counterpart: the one with the same keys. */
  item(index: number): Correlation | undefined {
    const { value, old } = this;
    if (!this.#isListMap || !Array.isArray(value) || !Array.isArray(old)) return undefined;
    this.#oldItems ??= new Map(old.map((item: unknown) => [this.#keyOf(item), item] as const).reverse());
    const key = this.#keyOf(value[index]);
    const counterpart = key === undefined ? undefined : this.#oldItems.get(key);
    return counterpart === undefined
      ? undefined
      : this.#child(index, value[index], counterpart, this.#shape.items);
  }

  /** As the server judges it: an object that holds a field outside its schema always counts as changed. */
  get isUnchanged(): boolean {
    return (this.#isUnchanged ??= this.#compare());
  }

  get #isListMap(): boolean {
    return this.#shape["x-kubernetes-list-type"] === "map";
  }

  #compare(): boolean {
    const { value, old } = this;
    if (isObject(value) && isObject(old)) {
      const keys = Object.keys(value);
      return keys.length === Object.keys(old).length && keys.every((key) => this.field(key)?.isUnchanged);
    }
    if (this.#isListMap && Array.isArray(value) && Array.isArray(old))
      return value.length === old.length && value.every((_, index) => this.item(index)?.isUnchanged);
    return isEqual(value, old);
  }

  #child(
    key: string | number,
    value: unknown,
    old: unknown,
    shape: LinkedSchema | undefined,
  ): Correlation | undefined {
    if (shape !== undefined && !this.#children.has(key))
      this.#children.set(key, new Correlation(value, old, shape));
    return this.#children.get(key);
  }

  #keyOf(item: unknown): string | undefined {
    if (!isObject(item)) return undefined;
    const parts = (this.#shape["x-kubernetes-list-map-keys"] ?? []).map((key) =>
      fieldOf(item, key) === undefined ? null : exact(item, key),
    );
    if (parts.some((part) => typeof part === "object")) return undefined;
    return parts.map((part) => (typeof part === "string" ? JSON.stringify(part) : String(part))).join();
  }
}

/** A member, as a bigint if a number cannot hold it exactly. */
export function exact<T extends object>(container: T, key: keyof T): unknown {
  const value = exactAt(container, key as string);
  return Number.isInteger(value) && !Number.isSafeInteger(value) ? BigInt(value as number) : value;
}
