import { sample, stringMatching, nat } from "fast-check";
import { canonicalJson, fieldOf, type JsonObject, setField } from "../../core/index.js";
import { checkKeywords, type KubernetesVersion, type LinkedSchema } from "../../schema/index.js";
import { branchesByTag, narrowed } from "./branches.js";

/** Ends a recursive schema. */
const DEEPEST_OPTIONAL = 40;
/** Past this many fields, an object gets only optional fields that none has had yet, and past the next, none. */
const FIELDS_BY_CHANCE = 200;
const MOST_FIELDS = 2000;
const DENSITIES = [20, 50, 80, 100];
const SCALAR_ATTEMPTS = 20;
const PATTERN_SAMPLES = 30;
const BATCH = 4096;
const LONGEST_LIST = 3;

/** With the separators at which a converter might split, and text that looks like something else. */
const WORDS = [
  "",
  "a",
  "b",
  "web",
  "Web Two",
  "x:y",
  "x:y:z",
  "a/b",
  "a,b",
  "a=b",
  "1",
  "007",
  "true",
  " é✓ ",
  '"q"\n',
];
const KEYS = ["a", "b", "key", "other-key", "Z9"];
const BY_FORMAT: Readonly<Record<string, readonly string[]>> = {
  byte: ["YQ==", "a2dlbg=="],
  cidr: ["10.0.0.0/8", "fd00::/64"],
  date: ["2024-02-29", "1999-12-31"],
  datetime: ["2024-02-29T12:30:00Z", "1999-12-31T23:59:59Z"],
  duration: ["90s", "1h30m"],
  email: ["a@example.com", "b@example.org"],
  hostname: ["example.com", "web"],
  ipv4: ["10.0.0.1", "192.0.2.7"],
  ipv6: ["::1", "2001:db8::7"],
  k8slongname: ["web.example.com", "a"],
  k8sshortname: ["web", "a-1"],
  mac: ["02:00:00:00:00:01", "02:00:00:00:00:02"],
  uri: ["https://example.com/a?b=c", "/a"],
  uuid: ["6f1c2a9e-3b7d-4c58-9a10-2e4f6b8d0c13", "0b9e7d52-81a4-4f36-b7c9-5d3a1e6f8240"],
};

/** Values that depend only on a seed and fit their schemas, apart from rules that span several fields. */
export class RandomValues {
  /** Each field that was met, to the path of its object. `[]` stands for the members of a list or a map. */
  readonly parents = new Map<string, string>();
  /** Fields that have been made, with all that is inside them. */
  readonly #covered = new Set<string>();
  /** The percentage of optional fields that this object has. */
  #density = 0;
  #fields = 0;
  readonly #seed: number;
  readonly #kubernetes: KubernetesVersion;
  readonly #matches = new Map<string, string[]>();
  #numbers: number[] = [];
  #batches = 0;

  constructor(seed: number, kubernetes: KubernetesVersion) {
    this.#kubernetes = kubernetes;
    this.#seed = seed;
  }

  below(limit: number): number {
    if (this.#numbers.length === 0) {
      const seed = Math.imul(this.#seed + 1, 0x9e3779b1) + this.#batches++;
      this.#numbers = sample(nat(), { seed, numRuns: BATCH, unbiased: true });
    }
    return this.#numbers.pop()! % limit;
  }

  pick<T>(choices: readonly T[]): T {
    return choices[this.below(choices.length)]!;
  }

  /** Undefined if no value was found for a required field. */
  resource(shape: LinkedSchema): JsonObject | undefined {
    this.#density = this.pick(DENSITIES);
    this.#fields = 0;
    const resource = this.#objectOf(shape, "", 0);
    // Another round, since a field may have been made only for an object that was then given up.
    if (this.#covered.size === this.parents.size) this.#covered.clear();
    return resource;
  }

  /** Undefined if none was found. */
  #valueOf(shape: LinkedSchema, path: string, depth: number): unknown {
    if (shape.enum?.length) return this.pick(shape.enum) ?? undefined;
    if (shape.nullable && this.below(8) === 0) return null;
    if (shape.type === "array") return this.#list(shape, path, depth);
    if (shape.type === "object") {
      const branches = shape.oneOf ?? shape.anyOf ?? (this.below(3) > 0 ? branchesByTag(shape) : []);
      return this.#objectOf(branches.length > 0 ? narrowed(shape, this.pick(branches)) : shape, path, depth);
    }
    for (let attempt = 0; attempt < SCALAR_ATTEMPTS; attempt++) {
      const value = this.#scalar(shape);
      if (checkKeywords(value, shape, "", this.#kubernetes).length === 0) return value;
    }
    return undefined;
  }

  #objectOf(shape: LinkedSchema, path: string, depth: number): JsonObject | undefined {
    const isResource = depth === 0 || shape["x-kubernetes-embedded-resource"] === true;
    const object: JsonObject = {};
    for (const [key, field] of shape.properties ?? []) {
      if (isResource && (key === "apiVersion" || key === "kind" || key === "metadata")) continue;
      const isRequired = shape.required?.includes(key) ?? false;
      const place = path === "" ? key : `${path}.${key}`;
      this.parents.set(place, path);
      if (!isRequired && !this.#wants(place, depth)) continue;
      this.#fields++;
      const value = this.#valueOf(field, place, depth + 1);
      if (this.#isCovered(field, place)) this.#covered.add(place);
      if (value !== undefined) setField(object, key, value);
      else if (isRequired) return undefined;
    }
    const { additionalProperties: values, minProperties = 0, maxProperties } = shape;
    const isOpen = values === true || shape["x-kubernetes-preserve-unknown-fields"] === true;
    const members = typeof values === "object" ? values : isOpen ? {} : undefined;
    for (let count = members ? this.#count(minProperties, maxProperties, depth) : 0; count > 0; count--) {
      const key = `${this.pick(KEYS)}${minProperties > 1 ? count : ""}`;
      const value = shape.properties?.has(key) ? undefined : this.#valueOf(members!, `${path}[]`, depth + 1);
      if (value !== undefined) object[key] = value;
    }
    return isResource ? { ...object, apiVersion: "v1", kind: "ConfigMap", metadata: { name: "a" } } : object;
  }

  #wants(path: string, depth: number): boolean {
    if (depth > DEEPEST_OPTIONAL || this.#fields > MOST_FIELDS) return false;
    return this.#fields > FIELDS_BY_CHANCE ? !this.#covered.has(path) : this.below(100) < this.#density;
  }

  #isCovered({ items, additionalProperties, properties }: LinkedSchema, path: string): boolean {
    const members = items ?? additionalProperties;
    if (typeof members === "object") return this.#isCovered(members, `${path}[]`);
    return [...(properties?.keys() ?? [])].every((key) => this.#covered.has(`${path}.${key}`));
  }

  #list(shape: LinkedSchema, path: string, depth: number): unknown[] | undefined {
    const { items = {}, minItems = 0, maxItems, "x-kubernetes-list-map-keys": keys } = shape;
    const isSet = shape["x-kubernetes-list-type"] === "set";
    const wanted = this.#count(minItems, maxItems, depth);
    const byIdentity = new Map<unknown, unknown>();
    for (let attempt = 0; byIdentity.size < wanted && attempt < wanted * 3; attempt++) {
      const item = this.#valueOf(items, `${path}[]`, depth + 1);
      const identity = keys?.map((key) => fieldOf(item, key)) ?? (isSet ? item : attempt);
      if (item !== undefined) byIdentity.set(canonicalJson(identity), item);
    }
    return byIdentity.size < minItems ? undefined : [...byIdentity.values()];
  }

  #count(least: number, most = Infinity, depth: number): number {
    if (depth > DEEPEST_OPTIONAL) return least;
    return Math.min(
      most,
      this.#fields > FIELDS_BY_CHANCE ? least || 1 : least + this.below(LONGEST_LIST + 1),
    );
  }

  #scalar(shape: LinkedSchema): unknown {
    const open = shape["x-kubernetes-int-or-string"]
      ? ["integer", "string"]
      : ["integer", "string", "boolean"];
    const type = shape.type ?? this.pick(open);
    if (type === "boolean") return this.below(2) === 0;
    return type === "string" ? this.#string(shape) : this.#number(shape, type === "integer");
  }

  #number({ minimum, maximum, multipleOf, format }: LinkedSchema, isInteger: boolean): number | bigint {
    if (format === "int64" && this.below(10) === 0)
      return 2n ** 53n + BigInt(this.below(2 ** 30)) * 1024n + 1n;
    const near = this.pick([0, 0, minimum ?? 0, maximum ?? 0]);
    const spread = this.pick([1, 3, 100, 100_000]);
    const value = near + this.below(2 * spread + 1) - spread + (isInteger ? 0 : this.below(4) / 4);
    const between = (minimum ?? 0) + ((maximum ?? 1) - (minimum ?? 0)) / 2;
    const chosen = !isInteger && this.below(8) === 0 ? between : value;
    return multipleOf ? Math.round(chosen / multipleOf) * multipleOf : chosen;
  }

  #string({ pattern, format = "", minLength = 0, maxLength }: LinkedSchema): string {
    const formatted = fieldOf(BY_FORMAT, format.replace(/-|(?<=^uuid)4/g, "")) as string[] | undefined;
    const matching = pattern === undefined ? [] : this.#matching(pattern);
    if (formatted) return this.pick(formatted);
    if (matching.length > 0 && this.below(4) > 0) return this.pick(matching);
    return this.pick(WORDS).padEnd(minLength, "a").slice(0, maxLength);
  }

  #matching(pattern: string): string[] {
    if (!this.#matches.has(pattern)) {
      try {
        const options = { seed: this.#seed, numRuns: PATTERN_SAMPLES };
        this.#matches.set(pattern, sample(stringMatching(new RegExp(pattern), { size: "xsmall" }), options));
      } catch {
        // Go's syntax is not all JavaScript's. The words may still match, or else the field is reported untested.
        this.#matches.set(pattern, []);
      }
    }
    return this.#matches.get(pattern)!;
  }
}
