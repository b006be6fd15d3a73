import type { KubernetesVersion } from "../../../src/schema/index.js";

/** Expressions that are each evaluated with each of the values as `self`. */
export interface Topic {
  schema: object;
  values: unknown[];
  expressions: string[];
  /** The first release that has their functions. */
  since?: KubernetesVersion;
}

/** One expression to a line, with backslashes as they stand. */
export const lines = (text: TemplateStringsArray) =>
  text.raw[0]!.split("\n")
    .map((line) => line.trim())
    .filter(Boolean);

export const pairsOf = (values: unknown[]) => values.flatMap((a) => values.map((b) => ({ a, b })));
export const pairSchema = (schema: object) => ({ type: "object", properties: { a: schema, b: schema } });

/** Values between spaces, and any that hold a space themselves. */
export const words = (text: string, ...more: string[]) => [...text.trim().split(/\s+/), ...more];
