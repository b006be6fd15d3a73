import { posix } from "node:path";
import { expect, test } from "vitest";
import { crdFor, integer, object, text, withSpec } from "../support/crds.js";
import { emit, sampleCrds, scratch } from "../support/generate.js";

/** A chain of imports, of types too, that comes back to its start. */
function findCycle(files: Record<string, string>): string[] | undefined {
  const cleared = new Set<string>();
  const visit = (path: string, chain: string[]): string[] | undefined => {
    if (chain.includes(path)) return [...chain.slice(chain.indexOf(path)), path];
    if (cleared.has(path)) return undefined;
    for (const [, target] of files[path].matchAll(/ from "(\.[^"]*)\.js";$/gm)) {
      const cycle = visit(posix.join(posix.dirname(path), `${target}.ts`), [...chain, path]);
      if (cycle) return cycle;
    }
    cleared.add(path);
    return undefined;
  };
  return Object.keys(files)
    .map((path) => visit(path, []))
    .find(Boolean);
}

const [first, second] = [object({ a: { ...text, default: "a" } }), object({ b: integer })];
/** Each kind has nearer its top a type that the other has further down. */
const sharing = [
  crdFor(withSpec({ first, deeper: object({ second }) }), { kind: "Left" }),
  crdFor(withSpec({ second, deeper: object({ first }) }), { kind: "Right" }),
];

test.each([
  ["CRDs", () => ({ inputs: [sampleCrds, "test/cases/*/crd.yaml"] })],
  ["kinds that share types", () => ({ inputs: [scratch({ "crds.json": JSON.stringify(sharing) })] })],
  ["a Go package", () => ({ inputs: ["generated-samples/go/..."] })],
  ["a TypeScript package", () => ({ inputs: ["generated-samples/typescript/api/..."] })],
  ["the built-in kinds", () => ({ builtin: ["all"] })],
])("the files generated from %s have no cycle", async (_, request) => {
  const { files, failed, messages } = await emit(request());
  expect(failed, messages.join("\n")).toBe(false);
  expect(findCycle(files)).toBeUndefined();
});

test("the check sees a cycle", () => {
  const files = { "a/x.ts": 'import type { Y } from "../y.js";', "y.ts": 'export * from "./a/x.js";' };
  expect(findCycle(files)).toEqual(["a/x.ts", "y.ts", "a/x.ts"]);
});
