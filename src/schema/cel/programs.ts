import type { CelRule } from "../../core/index.js";
import type { KubernetesVersion } from "../kubernetes-version.js";
import type { LinkedSchema } from "../linked-schema.js";
import { compile } from "./compile.js";
import { CostExceeded, startObject } from "./cost.js";
import { type Environment, setEnvironment } from "./environment.js";
import { Unevaluable, Unsupported } from "./errors.js";
import { normalizeFieldPath } from "./field-path.js";
import type { Term, Variable } from "./scope.js";
import { parse } from "./syntax.js";
import { type, typeOfShape } from "./types.js";

/** A rule, ready to run on a frame of `self` and `oldSelf`. */
export interface Program {
  readonly source: CelRule;
  /** Why it did not compile, if it did not. */
  readonly test: Term | Unevaluable;
  /** Which text did not compile, if one did not. */
  readonly refused?: "rule" | "messageExpression";
  readonly message?: Term | undefined;
  readonly usesOldSelf: boolean;
  readonly fieldPath: string;
}

const programsByShape = new WeakMap<LinkedSchema, Partial<Record<KubernetesVersion, readonly Program[]>>>();

/** The rules of a shape, compiled when they are first needed. */
export function programsOf(shape: LinkedSchema, kubernetes: KubernetesVersion): readonly Program[] {
  let programs = programsByShape.get(shape);
  if (programs === undefined) programsByShape.set(shape, (programs = {}));
  return (programs[kubernetes] ??= (shape["x-kubernetes-validations"] ?? [])
    .filter(({ rule }) => rule.trim() !== "")
    .map((rule) => compileRule(rule, shape, { kubernetes })));
}

export function compileRule(source: CelRule, shape: LinkedSchema, environment: Environment): Program {
  setEnvironment(environment);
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
  let refused: Program["refused"] = "rule";
  try {
    const test = compileAs("bool", source.rule);
    const usesOldSelf = oldSelf.isUsed === true;
    refused = "messageExpression";
    const message = source.messageExpression ? compileAs("string", source.messageExpression) : undefined;
    return { source, test, message, usesOldSelf, fieldPath };
  } catch (error) {
    return {
      source,
      test: asUnevaluable(error),
      refused,
      usesOldSelf: /\boldSelf\b/.test(source.rule),
      fieldPath,
    };
  }
}

/** A rule is a stranger's text, so it may also exhaust the stack. */
export function asUnevaluable(error: unknown): Unevaluable {
  if (error instanceof Unevaluable) return error;
  if (error instanceof RangeError || error instanceof CostExceeded) return new Unsupported("it is too large");
  throw error;
}
