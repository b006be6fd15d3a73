import {
  childPath,
  deepCopy,
  type Fault,
  isObject,
  type JsonObject,
  type KubernetesObject,
  parseJson,
  stringifyJson,
} from "../../core/index.js";
import { type KindSchema, type LinkedSchema, type Validator, validatorFor } from "../../schema/index.js";
import { RandomValues } from "./random-values.js";

const MOST_REPAIRS = 50;

/** Random objects of one version that the server would store, with their defaults filled in. */
export class Specimens {
  readonly schema: KindSchema;
  /** What was first wrong with the last object that needed repair. */
  lastFault: Fault | undefined;
  readonly #random: RandomValues;
  readonly #validate: Validator<KubernetesObject>;
  readonly #adjust: ((object: KubernetesObject) => unknown) | undefined;
  readonly #seen = new Set<string>();

  constructor(schema: KindSchema, seed: number, adjust: ((object: KubernetesObject) => unknown) | undefined) {
    this.schema = schema;
    this.#random = new RandomValues(seed, schema.kubernetes);
    this.#validate = validatorFor(schema);
    this.#adjust = adjust;
  }

  /** The outermost fields that no object so far has held. */
  get untested(): string[] {
    const isMissing = ([path, parent]: [string, string]): boolean =>
      !this.#seen.has(path) && this.#seen.has(parent.replace(/(\[\])+$/, ""));
    return [...this.#random.parents].filter(isMissing).map(([path]) => path);
  }

  /** Undefined if this one broke a rule beyond repair. */
  next(): KubernetesObject | undefined {
    const random = this.#random;
    const { apiVersion, kind, scope } = this.schema.descriptor;
    const fields = random.resource(this.schema.shape());
    const metadata = {
      name: "example",
      ...(scope === "Namespaced" && { namespace: "default" }),
      ...(random.below(2) === 0 && { labels: { tier: "web" } }),
      ...(random.below(2) === 0 && { annotations: { "example.com/note": "kept" } }),
    };
    const header = { apiVersion, kind, metadata };
    const draft = parseJson(stringifyJson({ ...header, ...fields, ...header })) as KubernetesObject;
    for (let repair = 0; repair < MOST_REPAIRS; repair++) {
      const { value, faults } = this.#judge(draft);
      if (value !== undefined) {
        this.#note(value, this.schema.shape(), "");
        return value;
      }
      if (repair === 0) this.lastFault = faults[0];
      // Last first, so that removing an element moves none that another fault names.
      if (
        !faults
          .toReversed()
          .map((fault) => this.#repair(draft, fault))
          .includes(true)
      )
        break;
    }
    return undefined;
  }

  /** The object as the server would store it, or undefined if it would not. */
  admit(object: KubernetesObject): KubernetesObject | undefined {
    return this.#judge(object).value;
  }

  #judge(object: KubernetesObject): { value?: KubernetesObject | undefined; faults: readonly Fault[] } {
    const options = { faultyStatus: "refuse" } as const;
    const result = this.#validate(object, options);
    // The user's function may count on the fields that the type requires.
    const isWhole = result.faults.every(({ reason }) => reason !== "FieldValueRequired");
    if (!isWhole || this.#adjust === undefined) return result;
    const adjusted = deepCopy(result.value ?? object);
    this.#adjust(adjusted);
    return this.#validate(adjusted, options);
  }

  /** Takes away what is at fault: one field of an object, or else the value itself. */
  #repair(draft: KubernetesObject, { path, reason }: Fault): boolean {
    const keys: string[] = path.match(/[^.[\]]+/g) ?? [];
    if (reason === "FieldValueRequired") keys.pop();
    const at = (place: readonly string[]): unknown =>
      place.reduce<unknown>((value, key) => (value as JsonObject | undefined)?.[key], draft);
    const value = at(keys);
    const fields = isObject(value) && reason !== "FieldValueRequired" ? Object.keys(value) : [];
    if (fields.length > 0) keys.push(this.#random.pick(fields));
    const key = keys.pop();
    const parent = at(keys);
    if (key === undefined || (parent as JsonObject | undefined)?.[key] === undefined) return false;
    if (Array.isArray(parent)) parent.splice(Number(key), 1);
    else delete (parent as JsonObject)[key];
    return true;
  }

  #note(value: unknown, shape: LinkedSchema | boolean | undefined, path: string): void {
    this.#seen.add(path);
    if (typeof shape !== "object" || typeof value !== "object" || value === null) return;
    for (const [key, member] of Object.entries(value)) {
      const field = shape.properties?.get(key);
      if (field) this.#note(member, field, childPath(path, key));
      else this.#note(member, shape.items ?? shape.additionalProperties, `${path}[]`);
    }
  }
}
