// Values that every other folder works with. No I/O, and no imports from outside this folder.
export { apiVersionOf, parseApiVersion } from "./api-version.js";
export { deepCopy, type DeepCopy, deepCopyFor } from "./deep-copy.js";
export type {
  KindDescriptor,
  KindTypes,
  MethodDescriptor,
  PrinterColumn,
  ScaleSubresource,
  Scope,
  Subresources,
  Verb,
} from "./descriptor.js";
export { DNS_1035_LABEL, DNS_LABEL, DNS_PART, DNS_SUBDOMAIN } from "./dns-names.js";
export { parseGoDuration } from "./duration.js";
export { getBigInt, setBigInt, setExact, withBigInts } from "./exact-integers.js";
export {
  distinct,
  duplicate,
  type Fault,
  type FaultReason,
  forbidden,
  invalid,
  quote,
  required,
  tooFew,
  tooLong,
  tooMany,
  tooShort,
  unknownField,
  unsupported,
  violation,
  withoutValue,
  wrongType,
} from "./faults.js";
export {
  type FieldSelector,
  type FieldValues,
  formatFieldSelector,
  parseFieldSelector,
} from "./field-selector.js";
export { goFloat, goUnescape, parseRfc3339 } from "./go-literals.js";
export { groupBy, sortedGroups } from "./groups.js";
export type { CheckedJsonPatch, JsonPatchOperation } from "./json-patch.js";
export {
  canonicalJson,
  childPath,
  copyJson,
  definedKeys,
  fieldAt,
  fieldOf,
  isContainer,
  isEmpty,
  isEqual,
  isObject,
  type JsonObject,
  setField,
} from "./json-values.js";
export { parseJson, parseJsonObject, stringifyJson } from "./json.js";
export { checkOptions, isRecord } from "./known-options.js";
export {
  formatLabelSelector,
  labelMatcher,
  type Labels,
  type LabelSelector,
  type LabelSelectorRequirement,
  labelTerms,
  type StructuredLabelSelector,
} from "./label-selector.js";
export { exactAt, exactElements } from "./large-integers/elements.js";
export { isBeyondSafeRange, needsDigits, unknownDigits } from "./large-integers/table.js";
export { mergePatch } from "./merge-patch.js";
export type {
  Embedded,
  Inherited,
  KubernetesObject,
  ListMeta,
  ManagedFieldsEntry,
  ObjectList,
  ObjectMeta,
  OwnerReference,
  Scale,
  Status,
  StatusCause,
  StatusDetails,
  StoredMeta,
  StoredNamespacedMeta,
  StoredObject,
} from "./meta.js";
export {
  type Amount,
  formatQuantity,
  MILLI,
  NANO,
  nanosOf,
  parseBoundedQuantity,
  type ParsedQuantity,
  parseQuantity,
  readQuantity,
} from "./quantity.js";
export type { CelRule, Schema } from "./schema.js";
export type {
  ApplyConfiguration,
  DeepMutable,
  DeepPartial,
  DeepReadonly,
  Immutable,
  Leaf,
  Manifest,
  MergeInto,
  MergePatch,
  SomeOf,
  StrategicMergeInto,
  StrategicPatch,
} from "./shapes.js";
export { compareText } from "./text-order.js";
export { CONVERT_PATH, mutatePath, validatePath } from "./webhook-paths.js";
