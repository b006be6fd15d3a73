import { type KindDescriptor, type KindTypes, parseJson, type Schema } from "../core/index.js";
import { type LinkedSchema, linkSchema } from "./linked-schema.js";
import { SchemaResolver } from "./resolver.js";
import type { RuleEngine } from "./rule-sites.js";
import type { KubernetesVersion } from "./kubernetes-version.js";

/** One kind and its schema, as a generated `schemas` module exports it. */
export interface KindSchema<T extends KindTypes = KindTypes> {
  readonly descriptor: KindDescriptor<T>;
  /** Builds the schema on first use. Its format is private to kgen. */
  readonly shape: () => LinkedSchema;
  /** Evaluates the CEL rules. Only the kinds of a GroupVersion that has rules carry it. */
  readonly cel?: RuleEngine | undefined;
  /** The release whose verdicts it gives. */
  readonly kubernetes: KubernetesVersion;
}

/** For generated code: the schemas of one GroupVersion, as JSON text that is parsed when it is first needed. */
export class SchemaTable {
  readonly #resolver: SchemaResolver;
  readonly #cel: RuleEngine | undefined;
  readonly #kubernetes: KubernetesVersion;

  /** Generated code that names no release is for 1.34. */
  constructor(
    entries: readonly (readonly [id: string, json: string])[],
    cel?: RuleEngine,
    kubernetes: KubernetesVersion = "1.34",
  ) {
    this.#kubernetes = kubernetes;
    this.#cel = cel;
    let texts: Map<string, string> | undefined;
    this.#resolver = new SchemaResolver((id) => {
      const text = (texts ??= new Map(entries)).get(id);
      if (text === undefined) return undefined;
      const schema = parseJson(text) as Schema;
      // Kubernetes' own types are stored under their full names. Other ids are only labels.
      return id.includes("/") && schema.$ref === undefined ? { ...schema, typeId: id } : schema;
    });
  }

  kind<T extends KindTypes>(descriptor: KindDescriptor<T>, id: string): KindSchema<T> {
    let shape: LinkedSchema | undefined;
    return {
      descriptor,
      shape: () => (shape ??= linkSchema(this.#resolver.named(id))),
      cel: this.#cel,
      kubernetes: this.#kubernetes,
    };
  }
}
