import fc from "fast-check";
import { expect, test } from "vitest";
import { deepCopy } from "../../src/runtime/public.js";
import { containers } from "../support/containers.js";

test("a copy is equal, mutable and shares nothing", () => {
  const property = fc.property(fc.json(), (json) => {
    const original = JSON.parse(json, (_, value) => Object.freeze(value));
    const copy = deepCopy(original);
    expect(JSON.stringify(copy)).toBe(JSON.stringify(original));
    expect(containers(copy).filter(Object.isFrozen)).toEqual([]);
  });
  fc.assert(property, { seed: 1, examples: [['{"__proto__":{"a":[1]}}']] });
});
