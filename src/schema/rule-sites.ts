import { childPath, type Fault, isObject } from "../core/index.js";
import { type Correlation, exact } from "./correlation.js";
import type { KubernetesVersion } from "./kubernetes-version.js";
import type { LinkedSchema } from "./linked-schema.js";

/** A CEL rule that applies to a value, and whose outcome is not known. */
export interface UnevaluatedRule {
  /** The value that the rule calls `self`. */
  readonly path: string;
  readonly rule: string;
  /** Why it was not evaluated. */
  readonly cause: string;
}

/** A value whose schema has CEL rules. */
export interface RuleSite {
  readonly value: unknown;
  readonly shape: LinkedSchema;
  readonly path: string;
  /** What the value replaces, in an update that has a counterpart for it. */
  readonly old: unknown;
  /**
   * The value's correlation, or else that of the nearest thing around it that has one. Not typed as the class,
   * which would keep one copy of kgen from taking another's schemas.
   */
  readonly nearest: { readonly isUnchanged: boolean } | undefined;
}

export interface RuleFindings {
  readonly faults: Fault[];
  /** The failures that an update lets through, because the value did not change. */
  readonly warnings: Fault[];
  readonly unevaluatedRules: UnevaluatedRule[];
}

/** What `kgen/cel` exports for generated code. Its members are private to kgen. */
export interface RuleEngine {
  evaluate(sites: readonly RuleSite[], kubernetes: KubernetesVersion): RuleFindings;
}

/** Every place in a value where the server evaluates rules, outermost first. */
export function ruleSitesOf(
  root: unknown,
  rootShape: LinkedSchema,
  rootPath: string,
  rootCorrelation: Correlation | undefined,
): RuleSite[] {
  const sites: RuleSite[] = [];
  const visit = (
    value: unknown,
    shape: LinkedSchema,
    path: string,
    correlation: Correlation | undefined,
    around: Correlation | undefined,
  ): void => {
    if (value === null) return;
    const nearest = correlation ?? around;
    if (shape["x-kubernetes-validations"]?.length)
      sites.push({ value, shape, path, old: correlation?.old ?? undefined, nearest });
    const { items, properties, additionalProperties } = shape;
    if (Array.isArray(value) && items !== undefined && leadsToRules(items)) {
      for (const index of value.keys())
        visit(exact(value, index), items, `${path}[${index}]`, correlation?.item(index), nearest);
    }
    if (!isObject(value)) return;
    for (const key of Object.keys(value)) {
      const declared = properties?.get(key);
      const field = declared ?? additionalProperties;
      if (typeof field !== "object" || !leadsToRules(field)) continue;
      const fieldPath = declared ? childPath(path, key) : `${path}[${key}]`;
      visit(exact(value, key), field, fieldPath, correlation?.field(key), nearest);
    }
  };
  if (leadsToRules(rootShape)) visit(root, rootShape, rootPath, rootCorrelation, undefined);
  return sites;
}

const leading = /* @__PURE__ */ new WeakMap<LinkedSchema, boolean>();

/** Whether a shape, or any inside it, has a rule. */
export function leadsToRules(shape: LinkedSchema): boolean {
  let leads = leading.get(shape);
  if (leads !== undefined) return leads;
  // Shapes may form cycles.
  const reached = new Set([shape]);
  for (const next of reached) {
    leads = Boolean(next["x-kubernetes-validations"]?.length) || leading.get(next) === true;
    if (leads) break;
    if (leading.has(next)) continue;
    for (const inner of [next.items, next.additionalProperties, ...(next.properties?.values() ?? [])]) {
      if (typeof inner === "object") reached.add(inner);
    }
  }
  for (const known of leads ? [shape] : reached) leading.set(known, leads === true);
  return leads === true;
}

/** The rules that would run at these sites. One about `oldSelf` runs only where there is an old value. */
export function rulesAt(sites: readonly RuleSite[], cause: string): UnevaluatedRule[] {
  return sites.flatMap(({ shape, path, old }) =>
    (shape["x-kubernetes-validations"] ?? [])
      .filter(
        ({ rule, optionalOldSelf }) => old !== undefined || optionalOldSelf || !/\boldSelf\b/.test(rule),
      )
      .map(({ rule }) => ({ path, rule, cause })),
  );
}
