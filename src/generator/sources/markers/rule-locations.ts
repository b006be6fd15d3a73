import type { CelRule } from "../../../core/index.js";
import type { Location } from "../../common/diagnostics.js";

/** The marker that each rule came from. It is kept beside the schema, which is written out as it is. */
export const ruleLocations = new WeakMap<CelRule, Location>();
