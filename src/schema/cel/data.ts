// An object's JSON as CEL values. The schema decides each type, and members are converted when they are read.
import { fieldOf, isEqual, isObject, type JsonObject } from "../../core/index.js";
import { exact } from "../correlation.js";
import type { LinkedSchema } from "../linked-schema.js";
import { equalMembers, List, Mapping } from "./collections.js";
import { work } from "./cost.js";
import { isFrom } from "./environment.js";
import { fail, ServerPanic, Unevaluable } from "./errors.js";
import { asResource, escapeName, unescapeName } from "./field-names.js";
import { readFormatted } from "./formatted-strings.js";
import { ValueListMap, ValueSet } from "./keyed-lists.js";
import { Boxed, type Equality, type Value } from "./values.js";

export function valueOf(json: unknown, shape: LinkedSchema): Value {
  if (json === null)
    return shape.nullable ? null : fail("invalid data, got null for schema with nullable=false");
  if (shape["x-kubernetes-int-or-string"]) {
    if (typeof json === "string") return json;
    return (
      integerIn(json) ?? fail("invalid data, expected XIntOrString value to be either a string or integer")
    );
  }
  switch (shape.type) {
    case "string":
      if (typeof json !== "string") return mistyped("string", json);
      return shape.format === undefined ? json : readFormatted(json, shape.format);
    case "integer":
      return integerIn(json) ?? mistyped("int", json);
    case "number":
      return typeof json === "number" || typeof json === "bigint" ? Number(json) : mistyped("float", json);
    case "boolean":
      return typeof json === "boolean" ? json : mistyped("bool", json);
    case "object":
      if (!isObject(json)) fail("invalid data, expected a map for the provided schema with type=object");
      return new DataMap(json, shape["x-kubernetes-embedded-resource"] ? asResource(shape) : shape);
    case "array":
      if (!Array.isArray(json))
        fail("invalid data, expected an array for the provided schema with type=array");
      if (shape["x-kubernetes-list-type"] === "set" && isFrom("1.37"))
        return new ValueSet(new DataList(json, shape));
      return new LISTS[shape["x-kubernetes-list-type"] ?? "atomic"](json, shape);
    default:
      return new Untyped(json);
  }
}

function integerIn(json: unknown): bigint | undefined {
  if (typeof json === "bigint") return BigInt.asIntN(64, json) === json ? json : undefined;
  return Number.isSafeInteger(json) ? BigInt(json as number) : undefined;
}

function goTypeOf(json: unknown): string {
  if (typeof json === "object") return Array.isArray(json) ? "[]interface {}" : "map[string]interface {}";
  if (typeof json === "string") return "string";
  return typeof json === "boolean" ? "bool" : integerIn(json) === undefined ? "float64" : "int64";
}

function mistyped(expected: string, json: unknown): never {
  return fail(`invalid data, expected ${expected}, got ${goTypeOf(json)}`);
}

function isSameData(first: unknown, second: unknown): boolean {
  const weigh = (json: unknown): void => {
    work(10);
    if (typeof json === "object" && json !== null) Object.values(json).forEach(weigh);
  };
  weigh(first);
  return isEqual(first, second);
}

/** A value that `x-kubernetes-preserve-unknown-fields` keeps. It only takes part in the equality of its holder. */
class Untyped extends Boxed {
  readonly json: unknown;

  constructor(json: unknown) {
    super();
    this.json = json;
  }

  get kind(): string {
    return "unknown";
  }

  equals(other: Value): boolean {
    return other instanceof Untyped && isSameData(this.json, other.json);
  }
}

class DataMap extends Mapping {
  readonly json: JsonObject;
  readonly #shape: LinkedSchema;
  readonly #properties: ReadonlyMap<string, LinkedSchema> | undefined;
  #converted: Map<string, Value> | undefined;
  #names: string[] | undefined;

  constructor(json: JsonObject, shape: LinkedSchema) {
    super();
    this.json = json;
    this.#shape = shape;
    this.#properties = shape.properties?.size ? shape.properties : undefined;
  }

  get size(): number {
    return this.#allNames.length;
  }

  get #allNames(): string[] {
    return (this.#names ??= Object.keys(this.json));
  }

  #shapeOf(name: string): LinkedSchema | undefined {
    const shape = this.#properties ? this.#properties.get(name) : this.#shape.additionalProperties;
    return typeof shape === "object" ? shape : undefined;
  }

  keys(): readonly string[] {
    if (!this.#properties) return typeof this.#shape.additionalProperties === "object" ? this.#allNames : [];
    work(this.size * 30);
    return this.#allNames.filter((name) => this.#shapeOf(name)).map((name) => escapeName(name) ?? name);
  }

  find(key: Value): Value | undefined {
    if (typeof key !== "string") return fail("no such overload");
    const known = this.#converted?.get(key);
    if (known !== undefined) return known;
    const name = this.#properties ? unescapeName(key) : key;
    if (name === undefined || !Object.hasOwn(this.json, name)) return undefined;
    const [json, shape] = [exact(this.json, name), this.#shapeOf(name)];
    // A null field is absent. A null in a map is a value.
    if (shape === undefined || (json === null && this.#properties)) return undefined;
    const value = valueOf(json, shape);
    (this.#converted ??= new Map()).set(key, value);
    return value;
  }

  equals(other: Value): Equality {
    if (!(other instanceof Mapping)) return undefined;
    if (other.size !== this.size) return false;
    for (const name of this.#allNames) {
      work(10);
      const outcome = this.#shapeOf(name) ? this.#equalField(name, other) : this.#equalUnknown(name, other);
      if (outcome !== true) return outcome;
    }
    return true;
  }

  #equalField(name: string, other: Mapping): Equality {
    const [own, counterpart] = [this.find(name), other.find(name)];
    return own === undefined || counterpart === undefined
      ? own === counterpart
      : equalMembers(own, counterpart);
  }

  /** The server compares a field outside the schema only if both sides have it. */
  #equalUnknown(name: string, other: Mapping): Equality {
    if (!(other instanceof DataMap)) return undefined;
    return !Object.hasOwn(other.json, name) || isSameData(exact(this.json, name), exact(other.json, name));
  }
}

class DataList extends List {
  readonly json: readonly unknown[];
  protected readonly shape: LinkedSchema;
  readonly #converted: (Value | undefined)[] = [];

  constructor(json: readonly unknown[], shape: LinkedSchema) {
    super();
    this.json = json;
    this.shape = shape;
  }

  get size(): number {
    return this.json.length;
  }

  at(index: number): Value {
    return (this.#converted[index] ??= valueOf(exact(this.json, index), this.shape.items ?? {}));
  }

  override equals(other: Value): Equality {
    if (!(other instanceof List)) return undefined;
    if (other.size !== this.size) return false;
    for (let index = 0; index < this.size; index++) {
      const outcome = this.hasItem(other.at(index), index);
      if (outcome !== true) return outcome;
    }
    return true;
  }

  /** Whether this list has what another has at `index`. */
  protected hasItem(item: Value, index: number): Equality {
    return equalMembers(this.at(index), item);
  }
}

/** The server's set holds the JSON's own values, and so misses an item whose type the schema changes. */
function identityOf(json: unknown): unknown {
  if (typeof json === "object" && json !== null)
    throw new ServerPanic(`runtime error: hash of unhashable type ${goTypeOf(json)}`);
  return integerIn(json) ?? json;
}

function jsonOf(item: Value): unknown {
  return item instanceof DataMap || item instanceof DataList ? item.json : item;
}

/** A set before 1.37. Equal to a list of the same items in any order. `+` gives the union. */
class DataSet extends DataList {
  #members: Set<unknown> | undefined;

  #has(item: Value): boolean {
    work(10);
    this.#members ??= new Set(this.json.map((_, index) => identityOf(exact(this.json, index))));
    if (item instanceof Uint8Array) throw new ServerPanic("runtime error: hash of unhashable type []uint8");
    return this.#members.has(item);
  }

  protected override hasItem(item: Value): boolean {
    return this.#has(item);
  }

  override concat(other: List): List {
    work((this.size + other.size) * 20);
    const own = this.json.map((_, index) => exact(this.json, index));
    const added = new Set(other.toArray().filter((item) => !this.#has(item)));
    if ([...added].some((item) => typeof item === "object" && item !== null))
      throw new Unevaluable("it adds to a set what is no string, number or bool");
    return new DataSet([...own, ...added], this.shape);
  }
}

/** Equal to a list of the same items in any order. `+` replaces the items whose keys it has. */
class DataListMap extends DataList {
  #indexes: Map<string, number> | undefined;

  /** The server looks each key up under its escaped name, so it misses one such as `namespace`. */
  #keyOf(json: unknown): string {
    work(100);
    const parts = (this.shape["x-kubernetes-list-map-keys"] ?? []).map((key) => {
      const name = escapeName(key) ?? key;
      return fieldOf(json, name) === undefined ? null : exact(json as JsonObject, name);
    });
    return parts.map((part) => (typeof part === "string" ? JSON.stringify(part) : String(part))).join();
  }

  #indexOfKey(item: Value): number | undefined {
    this.#indexes ??= new Map(this.json.map((json, index) => [this.#keyOf(json), index]));
    return item instanceof DataMap ? this.#indexes.get(this.#keyOf(item.json)) : undefined;
  }

  protected override hasItem(item: Value): Equality {
    const index = this.#indexOfKey(item);
    return index !== undefined && equalMembers(this.at(index), item);
  }

  override equals(other: Value): Equality {
    const outcome = super.equals(other);
    if (outcome !== true || this.size === 0 || !isFrom("1.37")) return outcome;
    return (
      new Set((other as List).toArray().map((item) => this.#indexOfKey(item))).size === this.#indexes!.size
    );
  }

  override concat(other: List): List {
    if (isFrom("1.37")) {
      const fields = (this.shape["x-kubernetes-list-map-keys"] ?? []).map((key) => escapeName(key) ?? key);
      return new ValueListMap(this, fields).concat(other);
    }
    work(this.size);
    const items = [...this.json];
    for (const item of other.toArray()) items[this.#indexOfKey(item) ?? items.length] = jsonOf(item);
    return new DataListMap(items, this.shape);
  }
}

const LISTS = { atomic: DataList, set: DataSet, map: DataListMap };
