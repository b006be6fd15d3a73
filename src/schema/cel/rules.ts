// Runs an object's rules within the server's budget, and words their failures as it does.
import { childPath, type Fault, forbidden, goFloat, invalid, required } from "../../core/index.js";
import { byteLength } from "../addresses.js";
import { jsonTypeOf } from "../keywords.js";
import type { KubernetesVersion } from "../kubernetes-version.js";
import type { LinkedSchema } from "../linked-schema.js";
import type { RuleFindings, RuleSite } from "../rule-sites.js";
import { CostExceeded, OBJECT_BUDGET, spent, startExpression, startObject } from "./cost.js";
import { valueOf } from "./data.js";
import { isFrom, setEnvironment } from "./environment.js";
import { attempt, CelError, ServerPanic, Unevaluable } from "./errors.js";
import { asResource } from "./field-names.js";
import { goQuote, trimSpace } from "./go-text.js";
import { asUnevaluable, type Program, programsOf } from "./programs.js";
import type { Term } from "./scope.js";
import { Optional, type Value } from "./values.js";

const LONGEST_MESSAGE = 5 * 1024;
const STOPPING = "no further validation rules will be run";

export function evaluate(sites: readonly RuleSite[], kubernetes: KubernetesVersion): RuleFindings {
  // Compiling works constants out, which must not count against this object.
  const prepared = sites.map((site) => {
    const shape = site.path === "" ? asResource(site.shape) : site.shape;
    return { site, shape, programs: programsOf(shape, kubernetes) };
  });
  setEnvironment({ kubernetes });
  const run = new Run();
  for (const { site, shape, programs } of prepared) run.evaluateSite(site, shape, programs);
  return run.findings;
}

/** Why the budget ended an evaluation. */
type Overrun = "expression" | "object";
type Outcome = { value: Value | CelError; overrun?: never } | { value?: never; overrun: Overrun };

class Run {
  readonly findings: RuleFindings = { faults: [], warnings: [], unevaluatedRules: [] };
  #budget = OBJECT_BUDGET;
  #isStopped = false;

  constructor() {
    startObject();
  }

  evaluateSite(site: RuleSite, shape: LinkedSchema, programs: readonly Program[]): void {
    const { value, old, path } = site;
    // A message sees the old value only if a rule beside it does, and never as an optional.
    const bindsOldSelf = programs.some(({ usesOldSelf }) => usesOldSelf);
    let self: Value | undefined;
    let oldSelf: Value | undefined;
    for (const program of programs) {
      const { source, test, usesOldSelf } = program;
      if (usesOldSelf && old === undefined && !source.optionalOldSelf) continue;
      const variables = (isOptional: boolean): Value[] => {
        self ??= valueOf(value, shape);
        if (old !== undefined && bindsOldSelf) oldSelf ??= valueOf(old, shape);
        return isOptional ? [self, new Optional(oldSelf)] : oldSelf === undefined ? [self] : [self, oldSelf];
      };
      try {
        if (this.#isStopped) throw new Unevaluable("an earlier rule used up the cost budget");
        if (test instanceof Unevaluable) throw test;
        this.#evaluateRule(site, program, test, variables);
      } catch (error) {
        this.findings.unevaluatedRules.push({ path, rule: source.rule, cause: asUnevaluable(error).message });
      }
    }
  }

  #evaluateRule(
    site: RuleSite,
    program: Program,
    test: Term,
    variables: (isOptional: boolean) => Value[],
  ): void {
    const { source, message, usesOldSelf, fieldPath } = program;
    const { value, overrun } = this.#run(test, () => variables(source.optionalOldSelf === true));
    if (value === true) return;
    const label = trimSpace(source.message || source.rule);
    const type = site.shape.type ?? "";
    if (overrun || value instanceof CelError) {
      const detail = overrun ? describeOverrun(overrun, label) : describeError(value as CelError, label);
      this.findings.faults.push(invalid(site.path, type, detail));
      return;
    }
    const path = fieldPath === "" ? site.path : childPath(site.path, fieldPath);
    const worded = message && this.#run(message, () => variables(false));
    const fault = worded?.overrun
      ? invalid(path, type, describeMessageOverrun(worded.overrun, source.messageExpression!))
      : failure(
          site,
          path,
          source.reason,
          usable(worded?.value) ?? (source.message ? label : `failed rule: ${label}`),
        );
    const isRatcheted = !usesOldSelf && site.nearest?.isUnchanged;
    this.findings[isRatcheted ? "warnings" : "faults"].push(fault);
  }

  #run(term: Term, variables: () => Value[]): Outcome {
    startExpression();
    let outcome: Outcome;
    try {
      outcome = { value: attempt(() => term.run(variables())) };
    } catch (error) {
      if (error instanceof ServerPanic) outcome = { value: new CelError(`internal error: ${error.message}`) };
      else if (error instanceof CostExceeded) outcome = { overrun: "expression" };
      else throw error;
    }
    if ((this.#budget -= spent()) < 0) outcome = { overrun: "object" };
    this.#isStopped = outcome.overrun !== undefined;
    return outcome;
  }
}

function describeOverrun(overrun: Overrun, label: string): string {
  return overrun === "object"
    ? `validation failed due to running out of cost budget, ${STOPPING}`
    : `'operation cancelled: actual cost limit exceeded': ${STOPPING} due to call cost exceeds limit for rule: ${label}`;
}

function describeMessageOverrun(overrun: Overrun, expression: string): string {
  return overrun === "object"
    ? `messageExpression evaluation failed due to running out of cost budget, ${STOPPING}`
    : `${STOPPING} due to call cost exceeds limit for messageExpression: ${goQuote(expression)}`;
}

function describeError({ message }: CelError, label: string): string {
  return message.startsWith("no such overload")
    ? `'${message}': call arguments did not match a supported operator, function or macro signature for rule: ${label}`
    : `${message} evaluating rule: ${label}`;
}

/** The result of a `messageExpression`, unless the server would fall back on `message`. */
function usable(result: Value | CelError | undefined): string | undefined {
  const text = typeof result === "string" ? trimSpace(result) : "";
  return text === "" || text.includes("\n") || byteLength(text) > LONGEST_MESSAGE ? undefined : text;
}

function failure(site: RuleSite, path: string, reason: string | undefined, detail: string): Fault {
  if (reason === "FieldValueForbidden") return forbidden(path, detail);
  if (reason === "FieldValueRequired") return required(path, detail);
  return reason === "FieldValueDuplicate"
    ? { path, reason, message: `Duplicate value${shownValue(site)}` }
    : { path, reason: "FieldValueInvalid", message: `Invalid value${shownValue(site)}: ${detail}` };
}

/** The server shows a scalar as Go prints it, and nothing of a list or an object. Before 1.35 it showed the type. */
function shownValue({ value, shape }: RuleSite): string {
  if (!isFrom("1.35")) return `: "${shape.type ?? ""}"`;
  if (typeof value === "object") return "";
  if (typeof value === "string") return `: ${goQuote(value)}`;
  return `: ${jsonTypeOf(value) === "number" ? goFloat(Number(value)) : String(value as number | bigint | boolean)}`;
}
