import type { KindDescriptor, KindTypes } from "../client/descriptor.js";
import type { Schema } from "../schema.js";
import { Linker, type LinkedSchema } from "./linked-schema.js";

/** One kind and its schema, as a generated `schemas` module exports it. */
export interface KindSchema<T extends KindTypes = KindTypes> {
  readonly descriptor: KindDescriptor<T>;
  /** Builds the schema on first use. Its format is private to kgen. */
  readonly shape: () => LinkedSchema;
}

/** For generated code: the schemas of one GroupVersion, as JSON text that is parsed when it is first needed. */
export class SchemaTable {
  readonly #linker: Linker;

  constructor(entries: readonly (readonly [id: string, json: string])[]) {
    let texts: Map<string, string> | undefined;
    this.#linker = new Linker((id) => {
      const text = (texts ??= new Map(entries)).get(id);
      return text === undefined ? undefined : (JSON.parse(text) as Schema);
    });
  }

  kind<T extends KindTypes>(descriptor: KindDescriptor<T>, id: string): KindSchema<T> {
    const reference = { $ref: id };
    return { descriptor, shape: () => this.#linker.link(reference) };
  }
}
