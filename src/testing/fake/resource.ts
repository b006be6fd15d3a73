import type { Fault, JsonObject, KindDescriptor } from "../../core/index.js";
import {
  applyDefaults,
  applyGoDefaults,
  decode,
  type KindSchema,
  type KubernetesVersion,
  type LinkedSchema,
  NEWEST_KUBERNETES,
  readAsGo,
  writeAsGo,
} from "../../schema/index.js";
import { builtinStrategy } from "./builtin/strategies.js";
import type { ApiObject } from "./objects.js";
import { qualified } from "./status.js";
import { CUSTOM_STRATEGY, type Strategy } from "./strategy.js";

/** What only a kind's CustomResourceDefinition says. */
export interface Definition {
  readonly isServed: boolean;
  /** As an apiVersion. */
  readonly storageVersion: string;
  readonly conversion: "None" | "Webhook";
}

/** One version of one kind, as the fake serves it. */
export class Resource {
  readonly descriptor: KindDescriptor;
  readonly strategy: Strategy;
  /** Where its objects are kept. The versions of a kind share one. */
  readonly collection: string;
  /** Undefined unless a CRD was written to the fake. */
  readonly definition: Definition | undefined;
  readonly #schema: Pick<KindSchema, "descriptor" | "shape">;
  readonly #kubernetes: KubernetesVersion;
  #shape: LinkedSchema | undefined;

  /** `schema.kubernetes` decides the defaults and the strategy of a built-in kind. */
  constructor(
    schema: Pick<KindSchema, "descriptor" | "shape"> & Partial<KindSchema>,
    definition?: Definition,
  ) {
    const { group, plural, builtin } = (this.descriptor = schema.descriptor);
    this.#schema = schema;
    this.#kubernetes = schema.kubernetes ?? NEWEST_KUBERNETES;
    this.definition = definition;
    this.strategy = builtin ? builtinStrategy(schema.descriptor, this.#kubernetes) : CUSTOM_STRATEGY;
    this.collection = qualified(plural, group === "events.k8s.io" ? "" : group);
  }

  /** Of a whole object, which has `apiVersion`, `kind` and `metadata` whether or not its schema says so. */
  get shape(): LinkedSchema {
    return (this.#shape ??= { ...this.#schema.shape(), "x-kubernetes-embedded-resource": true });
  }

  /** Prunes and defaults in place. Returns the fields that were unknown, or that could not be read. */
  decode(object: JsonObject): Fault[] {
    const faults = this.prune(object);
    if (faults.every(({ reason }) => reason === "FieldUnknown")) this.fillDefaults(object);
    return faults;
  }

  prune(object: JsonObject): Fault[] {
    const faults = this.descriptor.builtin
      ? readAsGo(object, this.shape, this.#kubernetes)
      : decode(object, this.shape);
    object["metadata"] ??= {};
    return faults;
  }

  fillDefaults(object: JsonObject): void {
    if (this.descriptor.builtin) applyGoDefaults(object, this.shape, this.#kubernetes);
    else applyDefaults(object, this.shape);
  }

  /** What a create is compared with, to find the fields that it sets. */
  blank(): ApiObject {
    const { apiVersion, kind, builtin } = this.descriptor;
    const object = { apiVersion, kind, metadata: {} };
    if (builtin) writeAsGo(object, this.shape, this.#kubernetes);
    return object;
  }
}
