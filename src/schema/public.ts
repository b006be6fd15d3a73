export type { Fault, FaultReason } from "../core/index.js";
export { type KindSchema, SchemaTable } from "./kind-schema.js";
export type { KubernetesVersion } from "./kubernetes-version.js";
export type { UnevaluatedRule } from "./rule-sites.js";
export { type ValidateOptions, type ValidationResult, type Validator, validatorFor } from "./validate.js";
