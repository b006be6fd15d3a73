import type { KindDescriptor, KindTypes } from "../client/descriptor.js";
import type { Schema } from "../schema.js";
import { Linker, type LinkedSchema } from "./linked-schema.js";
import type { RuleEngine } from "./rule-sites.js";

/** One kind and its schema, as a generated `schemas` module exports it. */
export interface KindSchema<T extends KindTypes = KindTypes> {
  readonly descriptor: KindDescriptor<T>;
  /** Builds the schema on first use. Its format is private to kgen. */
  readonly shape: () => LinkedSchema;
  /** Evaluates the CEL rules. Only the kinds of a GroupVersion that has rules carry it. */
  readonly cel?: RuleEngine | undefined;
}

/** For generated code: the schemas of one GroupVersion, as JSON text that is parsed when it is first needed. */
export class SchemaTable {
  readonly #linker: Linker;
  readonly #cel: RuleEngine | undefined;

  constructor(entries: readonly (readonly [id: string, json: string])[], cel?: RuleEngine) {
    this.#cel = cel;
    let texts: Map<string, string> | undefined;
    this.#linker = new Linker((id) => {
      const text = (texts ??= new Map(entries)).get(id);
      return text === undefined ? undefined : (JSON.parse(text) as Schema);
    });
  }

  kind<T extends KindTypes>(descriptor: KindDescriptor<T>, id: string): KindSchema<T> {
    const reference = { $ref: id };
    return { descriptor, shape: () => this.#linker.link(reference), cel: this.#cel };
  }
}
