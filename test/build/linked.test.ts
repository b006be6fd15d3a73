import { readFileSync } from "node:fs";
import { expect, test } from "vitest";

const read = (name: string) => readFileSync(new URL(`../../dist/linked/${name}`, import.meta.url), "utf8");
const importsOf = (pattern: RegExp, code: string) =>
  [...code.replaceAll("\\\n", "").matchAll(pattern)].map(([, name]) => name!);

test("Node imports the runtime as one chunk, and pod streams only on first use", () => {
  const eager = /(?:from|import)\s*"\.\/([^"]+)"/g;
  const chunks = importsOf(eager, read("runtime.js")).map(read);
  expect(chunks.map((code) => importsOf(eager, code))).toEqual([[]]);
  const lazy = importsOf(/import\(\s*"\.\/([^"]+)"/g, chunks[0]!).map(read);
  const hasStreams = (code: string) => code.replaceAll("\\\n", "").includes("channel.k8s.io");
  expect([chunks.some(hasStreams), lazy.some(hasStreams)]).toEqual([false, true]);
});
