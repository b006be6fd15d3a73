import { type CelRule, childPath } from "../../core/index.js";
import type { LinkedSchema } from "../linked-schema.js";
import { leadsToRules, type UnevaluatedRule } from "../rule-sites.js";
import { compile } from "./compile.js";
import { CostExceeded, startObject } from "./cost.js";
import { Unevaluable } from "./errors.js";
import { asResource } from "./field-names.js";
import { normalizeFieldPath } from "./field-path.js";
import type { Term, Variable } from "./scope.js";
import { parse } from "./syntax.js";
import { type, typeOfShape } from "./types.js";

/** A rule, ready to run on a frame of `self` and `oldSelf`. */
export interface Program {
  readonly source: CelRule;
  /** Why it did not compile, if it did not. */
  readonly test: Term | Unevaluable;
  readonly message?: Term | undefined;
  readonly usesOldSelf: boolean;
  readonly fieldPath: string;
}

const programsByShape = new WeakMap<LinkedSchema, readonly Program[]>();

/** The rules of a shape, compiled when they are first needed. */
export function programsOf(shape: LinkedSchema): readonly Program[] {
  let programs = programsByShape.get(shape);
  if (programs === undefined) {
    const rules = (shape["x-kubernetes-validations"] ?? []).filter(({ rule }) => rule.trim() !== "");
    programs = rules.map((rule) => compileRule(rule, shape));
    programsByShape.set(shape, programs);
  }
  return programs;
}

function compileRule(source: CelRule, shape: LinkedSchema): Program {
  const self: Variable = { name: "self", type: typeOfShape(shape) };
  const oldSelf: Variable = {
    name: "oldSelf",
    type: source.optionalOldSelf ? type("optional", self.type) : self.type,
  };
  const compileAs = (kind: string, text: string): Term => {
    startObject();
    const term = compile(parse(text), [self, oldSelf]);
    if (term.type.kind === kind || term.type.kind === "dyn") return term;
    throw new Unevaluable(`must evaluate to a ${kind}`);
  };
  const fieldPath = normalizeFieldPath(source.fieldPath ?? "", shape);
  try {
    const test = compileAs("bool", source.rule);
    const usesOldSelf = oldSelf.isUsed === true;
    const message = source.messageExpression ? compileAs("string", source.messageExpression) : undefined;
    return { source, test, message, usesOldSelf, fieldPath };
  } catch (error) {
    return { source, test: asUnevaluable(error), usesOldSelf: /\boldSelf\b/.test(source.rule), fieldPath };
  }
}

/** A rule is a stranger's text, so it may also exhaust the stack. */
export function asUnevaluable(error: unknown): Unevaluable {
  if (error instanceof Unevaluable) return error;
  if (error instanceof RangeError || error instanceof CostExceeded) return new Unevaluable("it is too large");
  throw error;
}

/** The rules in a kind's schema that do not compile. A server would refuse its CRD. */
export function compileFaults(root: LinkedSchema): UnevaluatedRule[] {
  const paths = new Map([[asResource(root), ""]]);
  const faults: UnevaluatedRule[] = [];
  for (const [shape, path] of paths) {
    for (const { source, test } of programsOf(shape)) {
      if (test instanceof Unevaluable) faults.push({ path, rule: source.rule, cause: test.message });
    }
    const { items, additionalProperties, properties = [] } = path === "" ? root : shape;
    const fields = [...properties].map(([key, field]) => [field, childPath(path, key)] as const);
    for (const [inner, at] of [...fields, [items ?? additionalProperties, `${path}[]`] as const]) {
      if (typeof inner === "object" && leadsToRules(inner) && !paths.has(inner)) paths.set(inner, at);
    }
  }
  return faults;
}
