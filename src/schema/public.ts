// kgen/validation: a server's verdict on an object, with no server.
export type { Fault, FaultReason } from "../core/index.js";
export type { KindSchema } from "./kind-schema.js";
export type { KubernetesVersion } from "./kubernetes-version.js";
export type { UnevaluatedRule } from "./rule-sites.js";
export { type ValidateOptions, type ValidationResult, type Validator, validatorFor } from "./validate.js";

// For generated code.
export { SchemaTable } from "./kind-schema.js";
