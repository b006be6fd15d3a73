import type { FieldPath } from "../objects/field-sets.js";
import type { Api } from "./api.js";
import type { Definition } from "./definition.js";
import type { MigrationOptions } from "./options.js";

/** What the objects of one run share. */
export interface Migration {
  readonly api: Api;
  readonly options: MigrationOptions;
  /** Where the fields of earlier objects were in an old version. Each use is checked, so a wrong one costs only requests. */
  readonly oldPaths: Map<FieldPath, FieldPath>;
  definition: Definition;
}
