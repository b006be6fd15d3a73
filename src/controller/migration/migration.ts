import type { FieldPath } from "../objects/field-sets.js";
import type { Api } from "./api.js";
import type { Definition } from "./definition.js";
import type { MigrationOptions } from "./options.js";

/** Where earlier objects' fields and containers were in an old version. It only saves requests: each use is checked. */
export interface Hints {
  readonly fields: Map<FieldPath, readonly FieldPath[]>;
  readonly containers: Map<FieldPath, FieldPath>;
}

/** What the objects of one run share. */
export interface Migration {
  readonly api: Api;
  readonly options: MigrationOptions;
  /** By the old apiVersion. */
  readonly hints: Map<string, Hints>;
  definition: Definition;
}
