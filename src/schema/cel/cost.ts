import { Unevaluable } from "./errors.js";

/** The server's limits, in its own units: for one expression, and for all the rules of one object. */
const EXPRESSION_LIMIT = 1_000_000;
export const OBJECT_BUDGET = 10_000_000;

/**
 * The server prices some operations far below their work, such as joining two lists, and relies on an estimate
 * when the CRD is installed. So work is counted too, in steps of some ten nanoseconds.
 */
const STEP_LIMIT = 50_000_000;
const STEPS_PER_COST = 3;

export class CostExceeded extends Error {}

// Evaluation is synchronous, so one meter serves all.
let cost = 0;
let steps = 0;

export function startObject(): void {
  cost = steps = 0;
}

export function startExpression(): void {
  steps += cost * STEPS_PER_COST;
  cost = 0;
}

/** The cost of the current expression so far. */
export function spent(): number {
  return cost;
}

export function charge(units: number): void {
  if ((cost += units) > EXPRESSION_LIMIT) throw new CostExceeded();
}

/** Call it before the work, so that nothing huge is ever built. */
export function work(count: number): void {
  if ((steps += count) > STEP_LIMIT) throw new CostExceeded();
}

const STEPS_PER_MILLISECOND = 100_000;
const NOT_WORTH_TIMING = 2000;

/** For work that mostly takes far less than its bound: it must fit, but only the time that it took is counted. */
export function boundedWork<T>(bound: number, action: () => T): T {
  if (bound > STEP_LIMIT) throw new Unevaluable("it searches too long a text with too large a regex");
  work(bound);
  if (bound < NOT_WORTH_TIMING) return action();
  const started = performance.now();
  const result = action();
  steps -= Math.max(bound - (performance.now() - started) * STEPS_PER_MILLISECOND, 0);
  return result;
}

/** The server's price for reading so many characters. */
export function traversal(length: number): number {
  return Math.ceil(length * 0.1);
}

export function regexCost(textLength: number, patternLength: number): number {
  return traversal(textLength + 1) * Math.ceil(patternLength / 4);
}

export const LIST_COST = 10;
export const MAP_COST = 30;
