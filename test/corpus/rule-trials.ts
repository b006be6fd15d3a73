// Looks, without a server, for objects on which a rule passes and on which it fails.
import { childPath, type JsonObject } from "../../src/core/json-values.js";
import type { CelRule } from "../../src/core/schema.js";
import { engine, type KubernetesVersion } from "../../src/schema/index.js";
import { type Fault, type KindSchema, type ValidationResult, validatorFor } from "../../src/schema/public.js";
import type { LinkedSchema } from "../../src/schema/linked-schema.js";
import { leadsToRules, type RuleEngine, type RuleSite } from "../../src/schema/rule-sites.js";
import type { Random } from "../support/random.js";
import { Aim, type Route } from "./aimed-values.js";

/** One rule, at one place in one kind. */
export interface Target {
  schema: KindSchema;
  route: Route;
  rule: CelRule;
}

export interface Trial {
  schema: KindSchema;
  object: JsonObject;
  /** Makes it an update. */
  old?: JsonObject | undefined;
  /** Makes that an update of the status. */
  isStatus?: boolean;
}

type Outcome = "pass" | "fail" | "error";

export function targetsOf(schema: KindSchema, shape = schema.shape(), route: Route = []): Target[] {
  if (!leadsToRules(shape)) return [];
  const inner = shape.items ?? shape.additionalProperties;
  return [
    ...(shape["x-kubernetes-validations"] ?? []).map((rule) => ({ schema, route, rule })),
    ...[...(shape.properties ?? [])].flatMap(([key, field]) => targetsOf(schema, field, [...route, key])),
    ...(typeof inner === "object" ? targetsOf(schema, inner, [...route, null]) : []),
  ];
}

export function describeTarget({ schema: { descriptor }, route, rule }: Target): string {
  const path = route.reduce<string>(
    (sofar, step) => (step === null ? `${sofar}[]` : childPath(sofar, step)),
    "",
  );
  return `${descriptor.apiVersion} ${descriptor.kind} ${path}: ${rule.rule.replace(/\s+/g, " ")}`;
}

const isolated = new WeakMap<CelRule, LinkedSchema>();

function outcomeOf(site: RuleSite, rule: CelRule, kubernetes: KubernetesVersion): Outcome | undefined {
  if (site.old === undefined && /\boldSelf\b/.test(rule.rule) && !rule.optionalOldSelf) return undefined;
  if (!isolated.has(rule))
    isolated.set(rule, {
      ...site.shape,
      "x-kubernetes-validations": [{ ...rule, message: "", messageExpression: "", reason: "" }],
    });
  const { faults, unevaluatedRules } = engine.evaluate(
    [{ ...site, shape: isolated.get(rule)!, nearest: undefined }],
    kubernetes,
  );
  if (unevaluatedRules.length > 0) return undefined;
  return faults.length === 0 ? "pass" : faults[0]!.message.includes(": failed rule: ") ? "fail" : "error";
}

export interface Observation {
  result: ValidationResult<unknown>;
  /** The faults that came from rules. */
  ruleFaults: Fault[];
  /** What each rule gave, by its text. A failure that an update lets through is left out. */
  outcomes: [rule: string, outcome: Outcome][];
}

export function observe({ schema, object, old, isStatus }: Trial, only?: CelRule): Observation {
  const [ruleFaults, outcomes]: [Fault[], Observation["outcomes"]] = [[], []];
  const isJudged = (path: string): boolean =>
    !schema.descriptor.subresources.status || /^status\b/.test(path) === Boolean(isStatus);
  const cel: RuleEngine = {
    evaluate(sites, kubernetes) {
      for (const site of sites.filter(({ path }) => isJudged(path))) {
        for (const rule of site.shape["x-kubernetes-validations"] ?? []) {
          const outcome = only === undefined || rule === only ? outcomeOf(site, rule, kubernetes) : undefined;
          const isRatcheted = outcome === "fail" && site.nearest?.isUnchanged;
          if (outcome !== undefined && !isRatcheted) outcomes.push([rule.rule, outcome]);
        }
      }
      const findings = engine.evaluate(only ? [] : sites, kubernetes);
      ruleFaults.push(...findings.faults);
      return findings;
    },
  };
  const result = validatorFor({ ...schema, cel })(object, {
    old,
    faultyStatus: isStatus ? "refuse" : "drop",
  });
  return { result, ruleFaults: ruleFaults.filter((fault) => result.faults.includes(fault)), outcomes };
}

const LONGEST_SEARCH = 4000;

/** `count` mutations aimed at a rule, and then the first that was found for each outcome that those lack. */
export function trialsFor(
  random: Random,
  target: Target,
  examples: readonly JsonObject[],
  count: number,
): Trial[] {
  const { schema, route, rule } = target;
  const { apiVersion, kind, subresources } = schema.descriptor;
  const isStatus = route[0] === "status" && Boolean(subresources.status);
  const needsOld = isStatus || /\boldSelf\b/.test(rule.rule);
  const aim = new Aim(random, rule.rule);
  const mutate = (base: JsonObject | undefined): JsonObject => {
    const object = aim.along(base, schema.shape(), route);
    return { ...object, apiVersion, kind, metadata: { name: random.chance(0.9) ? "a" : "a".repeat(64) } };
  };
  const reached: JsonObject[] = [];
  const missing = new Set<Outcome>(["pass", "fail"]);
  const trials: Trial[] = [];
  for (let round = 0; round < count || (missing.size > 0 && round < LONGEST_SEARCH); round++) {
    const base = mutate(random.pick(random.pick([reached, reached, examples, []])));
    const isUpdate = needsOld
      ? isStatus || random.chance(0.9)
      : (round < count || round > LONGEST_SEARCH / 2) && random.chance(0.3);
    const object = isUpdate && random.chance(0.8) ? { ...mutate(base), metadata: base["metadata"] } : base;
    const trial = { schema, object, old: isUpdate ? base : undefined, isStatus };
    const { outcomes } = observe(trial, rule);
    if (outcomes.length > 0) reached.push(object);
    const isNew = outcomes.filter(([, outcome]) => missing.delete(outcome)).length > 0;
    if (isNew || round < count) trials.push(trial);
  }
  return trials;
}
