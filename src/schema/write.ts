import {
  distinct,
  type Fault,
  type FaultReason,
  fieldOf,
  invalid,
  type JsonObject,
  type KindDescriptor,
  type ObjectMeta,
} from "../core/index.js";
import { Correlation } from "./correlation.js";
import { checkKeywords } from "./keywords.js";
import { type LinkedSchema, shapeOfField } from "./linked-schema.js";
import { checkMetadata } from "./metadata.js";
import { pathSegmentRule, subdomainRule } from "./names.js";
import {
  leadsToRules,
  type RuleEngine,
  type RuleFindings,
  type RuleSite,
  rulesAt,
  ruleSitesOf,
} from "./rule-sites.js";
import { checkExtensions, checkObject, checkScale, checkValue } from "./rules.js";
import type { KubernetesVersion } from "./kubernetes-version.js";
import { checkDeclared, withoutRepeats } from "./declared-validations.js";

export interface WriteOptions {
  readonly kubernetes: KubernetesVersion;
  /** The stored object, for an update. */
  readonly old?: JsonObject | undefined;
  readonly subresource?: "status" | undefined;
  /** Without it, meeting a CEL rule throws, unless `ignoreRules` is set. */
  readonly cel?: RuleEngine | undefined;
  readonly ignoreRules?: boolean | undefined;
}

export interface WriteFindings extends RuleFindings {
  /** Whether other faults kept the kind's rules from running. The server then adds `RULES_SKIPPED`. */
  readonly rulesSkipped: boolean;
}

export const RULES_SKIPPED: Fault = /* @__PURE__ */ invalid(
  "",
  null,
  "some validation rules were not checked because the object was invalid; correct the existing errors to complete validation",
);

/** After these, a rule could not rely on the types and bounds of its schema. */
const BLOCKING: readonly FaultReason[] = [
  "FieldValueNotSupported",
  "FieldValueRequired",
  "FieldValueTooLong",
  "FieldValueTooMany",
  "FieldValueTypeInvalid",
];

/** Judges a create or an update, of an object that is decoded, defaulted and otherwise ready to be stored. */
export function checkWrite(
  object: JsonObject,
  descriptor: KindDescriptor,
  shape: LinkedSchema,
  options: WriteOptions,
): WriteFindings {
  const { old, subresource, ignoreRules, kubernetes } = options;
  if (descriptor.builtin) {
    const declared = checkDeclared(object, old, shape, descriptor.kind);
    return withRules(
      withoutRepeats(checkObject(object, descriptor, shape, kubernetes), declared),
      [],
      options,
    );
  }
  const correlation = old && new Correlation(object, old, shape);
  const { specReplicasPath, statusReplicasPath } = descriptor.subresources.scale ?? {};
  const extensions = checkExtensions(object, shape, "", kubernetes);
  const faults = [
    ...checkMetadata(
      (object["metadata"] ?? {}) as ObjectMeta,
      old ? pathSegmentRule : subdomainRule,
      kubernetes,
    ),
    ...(subresource === "status"
      ? [
          ...checkStatusKeywords(object, shape, kubernetes, correlation),
          ...checkScale(object, [statusReplicasPath]),
        ]
      : [
          ...checkKeywords(object, shape, "", kubernetes, correlation),
          ...checkScale(object, [specReplicasPath, statusReplicasPath]),
          ...extensions.embedded,
        ]),
    ...unlessAlreadyBroken(extensions.listKeys, shape, options),
  ];
  const sites = ignoreRules ? [] : ruleSitesOf(object, shape, "", correlation);
  const findings = withRules(distinct(faults), sites, options);
  return { ...findings, rulesSkipped: findings.rulesSkipped && !ignoreRules && leadsToRules(shape) };
}

/** Judges an object's status alone, as a write to the status subresource would. */
export function checkStatus(
  object: JsonObject,
  descriptor: KindDescriptor,
  shape: LinkedSchema,
  options: WriteOptions,
): RuleFindings {
  const { old, kubernetes } = options;
  const [status, statusShape] = [fieldOf(object, "status"), shapeOfField(shape, "status")];
  if (status === undefined || statusShape === undefined) return withRules([], [], options);
  if (descriptor.builtin) {
    const declared = checkDeclared(status, fieldOf(old, "status"), statusShape, descriptor.kind, "status");
    return withRules(
      withoutRepeats(checkValue(status, statusShape, "status", descriptor, kubernetes), declared),
      [],
      options,
    );
  }
  const correlation = old && new Correlation(object, old, shape);
  const { embedded, listKeys } = checkExtensions(status, statusShape, "status", kubernetes);
  const faults = [
    ...checkStatusKeywords(object, shape, kubernetes, correlation),
    ...embedded,
    ...unlessAlreadyBroken(listKeys, shape, options),
  ];
  return withRules(faults, ruleSitesOf(status, statusShape, "status", correlation?.field("status")), options);
}

function checkStatusKeywords(
  { status }: JsonObject,
  shape: LinkedSchema,
  kubernetes: KubernetesVersion,
  correlation: Correlation | undefined,
): Fault[] {
  const statusShape = shapeOfField(shape, "status");
  if (status === undefined || statusShape === undefined) return [];
  return checkKeywords(status, statusShape, "status", kubernetes, correlation?.field("status"));
}

/** One duplicate anywhere in the old object excuses all those of the new one. */
function unlessAlreadyBroken(
  listKeys: Fault[],
  shape: LinkedSchema,
  { old, kubernetes }: WriteOptions,
): Fault[] {
  return listKeys.length > 0 && old && checkExtensions(old, shape, "", kubernetes).listKeys.length > 0
    ? []
    : listKeys;
}

function withRules(
  faults: Fault[],
  sites: readonly RuleSite[],
  { cel, kubernetes }: WriteOptions,
): WriteFindings {
  if (faults.some(({ reason }) => BLOCKING.includes(reason))) {
    const unevaluatedRules = rulesAt(sites, "the object has other faults");
    return { faults, warnings: [], unevaluatedRules, rulesSkipped: true };
  }
  if (cel !== undefined) {
    const findings = cel.evaluate(sites, kubernetes);
    return { ...findings, faults: [...faults, ...findings.faults], rulesSkipped: false };
  }
  const [due] = rulesAt(sites, "the kgen that generated this validator left out the CEL engine");
  if (due === undefined) return { faults, warnings: [], unevaluatedRules: [], rulesSkipped: false };
  throw new Error(
    `The rule on ${due.path || "the whole object"} cannot be evaluated, because ${due.cause}. Run \`kgen generate\`.`,
  );
}
