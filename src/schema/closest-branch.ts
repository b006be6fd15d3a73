import { isObject } from "../core/index.js";
import { isKnownFormat } from "./formats.js";
import type { KubernetesVersion } from "./kubernetes-version.js";
import { type LinkedSchema, shapeOfField } from "./linked-schema.js";

type Passes = (value: unknown, shape: LinkedSchema, kubernetes: KubernetesVersion) => boolean;

/**
 * When every branch of a `oneOf` or `anyOf` fails, the server reports the faults of the one that ran the most
 * checks. Those faults decide whether CEL rules run.
 */
export function closestBranch(
  value: unknown,
  branches: readonly LinkedSchema[],
  passes: Passes,
  kubernetes: KubernetesVersion,
): LinkedSchema {
  const counts = branches.map((branch) => countChecks(value, branch, passes, kubernetes));
  return branches[counts.indexOf(Math.max(...counts))]!;
}

const CHECKS_OF_ANY_VALUE = 4;

function countChecks(
  value: unknown,
  shape: LinkedSchema,
  passes: Passes,
  kubernetes: KubernetesVersion,
): number {
  if (value === null) return 1;
  const { type, format = "", allOf = [], anyOf = [], oneOf = [] } = shape;
  let count = CHECKS_OF_ANY_VALUE;
  if (type !== undefined) count += passes(value, { type }, kubernetes) ? 2 : 1;
  else if (isKnownFormat(format, kubernetes)) count += typeof value === "string" ? 3 : 1;

  const add = (inner: unknown, innerShape: LinkedSchema | undefined): void => {
    if (innerShape !== undefined) count += countChecks(inner, innerShape, passes, kubernetes);
  };
  if (Array.isArray(value)) for (const item of value) add(item, shape.items);
  else if (isObject(value))
    for (const [key, field] of Object.entries(value)) add(field, shapeOfField(shape, key));
  for (const branch of allOf) add(value, branch);
  for (const branches of [anyOf, oneOf].filter(({ length }) => length > 0)) {
    const passing = branches.filter((branch) => passes(value, branch, kubernetes));
    if (branches === anyOf || passing.length < 2)
      add(value, passing[0] ?? closestBranch(value, branches, passes, kubernetes));
  }
  return count;
}
