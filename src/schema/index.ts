// What a server does to an object, for kgen's other folders. Users import public.ts and cel/index.ts.
export { type Crd, type CrdNames, isEstablished, shapeOf } from "./builtin/crd.js";
export { refusedRules } from "./builtin/crd-rules.js";
export { readDataFile } from "./builtin/data-files.js";
export { keyRule } from "./builtin/data.js";
export { applyGoDefaults, TEMPLATE_GENERATION } from "./builtin/defaults.js";
export { encodingOf, readAsGo, writeAsGo } from "./builtin/encoding.js";
export { addJobSelector } from "./builtin/jobs.js";
export { type ApiObject, fill, formatTime, objectsAt, setAt, valueAt } from "./builtin/objects.js";
export { containersOf } from "./builtin/pods.js";
export { checkBuiltin, rulesOf } from "./builtin/rules.js";
export { checkNodePorts, hasNodePorts, NODE_PORTS, type PortRange } from "./builtin/services.js";
export type { Method, MethodType } from "./builtin/snapshot-format.js";
export {
  addBuiltinTypes,
  builtinHome,
  builtinKinds,
  type BuiltinPackage,
  builtinPackageOf,
  builtinPackages,
  builtinSchema,
  builtinType,
  builtinTypeNames,
  builtinValidations,
  hasBuiltinPackage,
  servedPackages,
  stablePackages,
} from "./builtin/snapshot.js";
export { engine } from "./cel/index.js";
export { combine } from "./combine.js";
export { withExactValues } from "./exact-values.js";
export { matchesFormat } from "./formats.js";
export { checkKeywords, jsonTypeOf } from "./keywords.js";
export { type KindSchema, SchemaTable } from "./kind-schema.js";
export {
  isAtLeast,
  KUBERNETES_VERSIONS,
  type KubernetesVersion,
  nearestKubernetesVersion,
  NEWEST_KUBERNETES,
  newestOf,
  parseKubernetesVersion,
} from "./kubernetes-version.js";
export { type LinkedSchema, linkSchema, objectMetaShape, shapeOfField } from "./linked-schema.js";
export { generatedName } from "./names.js";
export { applyDefaults, decode, decodeResources, RESOURCE_FIELDS } from "./normalize.js";
export { isOptionalOnWrite } from "./optional-on-write.js";
export { segmentsOf } from "./paths.js";
export { dereference, SchemaResolver } from "./resolver.js";
export { splitJsonPath } from "./rules.js";
export {
  childrenOf,
  type GroupVersion,
  mapChildren,
  mapDeep,
  type NamedType,
  reachableTypes,
  referencesOf,
  splitTypeId,
  type TypeId,
  withoutWrapper,
} from "./type-graph.js";
export { asCreated, overTheWire, type Validator, validatorFor } from "./validate.js";
export { checkWrite, RULES_SKIPPED, type WriteFindings } from "./write.js";
export { OBJECT_META } from "./object-meta-schema.js";
