import { work } from "./cost.js";
import { CelError, fail, Unevaluable } from "./errors.js";
import type { Frame, Term } from "./scope.js";
import { BOOL, commonType } from "./types.js";

/** Throwing is slow, and a rule can do it once for each item. */
const STEPS_PER_ERROR = 1000;

export function condition({ type: { kind }, run }: Term): (frame: Frame) => boolean {
  if (kind !== "bool" && kind !== "dyn") throw new Unevaluable(`expected a bool but found a ${kind}`);
  return (frame) => {
    const value = run(frame);
    return typeof value === "boolean" ? value : fail("no such overload");
  };
}

/** The error that a later operand may yet make irrelevant. Anything else ends the evaluation. */
export function absorb(error: unknown): CelError {
  if (!(error instanceof CelError)) throw error;
  work(STEPS_PER_ERROR);
  return error;
}

/** `||` if `decisive` is true, else `&&`. Either side decides, even if the other is an error. */
export function junction(decisive: boolean, left: Term, right: Term): Term {
  const operands = [condition(left), condition(right)];
  return {
    type: BOOL,
    run: (frame) => {
      let firstError: CelError | undefined;
      for (const operand of operands) {
        try {
          work(1);
          if (operand(frame) === decisive) return decisive;
        } catch (error) {
          const absorbed = absorb(error);
          firstError ??= absorbed;
        }
      }
      if (firstError) throw firstError;
      return !decisive;
    },
  };
}

export function conditional(test: Term, then: Term, otherwise: Term): Term {
  const holds = condition(test);
  return {
    type: commonType([then.type, otherwise.type]),
    run: (frame) => {
      work(1);
      return holds(frame) ? then.run(frame) : otherwise.run(frame);
    },
  };
}
