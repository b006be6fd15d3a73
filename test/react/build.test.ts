import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { browserBundle } from "../../hack/benchmarks/runtime/bundle.js";
import { compileSnippets } from "../support/compile.js";
import { generateInScratch, root, sampleCrds } from "../support/generate.js";

const read = (name: string) => readFileSync(join(root, "dist", name), "utf8");

test("only kgen/react imports React, and it is marked for the client", () => {
  const files = readdirSync(join(root, "dist"), { recursive: true, encoding: "utf8" });
  const importers = files.filter(
    (name) => /\.c?[jt]s$/.test(name) && /(?:from |require\()["`]react\b/.test(read(name)),
  );
  expect(importers.sort()).toEqual(["react.cjs", "react.js", join("types/runtime/react/index.d.ts")]);
  for (const name of ["react.js", "react.cjs"])
    expect(read(name)).toMatch(/^(?:"use strict";\s)?"use client";/);
});

test("the hooks for one kind bundle to at most 22 kB gzipped", async () => {
  const hooks = (await browserBundle()).find(({ measure }) => measure.includes("hooks"));
  expect(hooks?.kgen).toBeLessThanOrEqual(22);
});

const prelude = `
import { useList, useObject } from "kgen/react";
import type { DeepReadonly, KindDescriptor, KindTypes } from "kgen/runtime";
import { useSyncExternalStore } from "react";
import { Barn, Manor, type ManorInformer, type StoredManor } from "./gen/farm.example.com/v1/index.js";
declare const informer: ManorInformer;
declare const namespace: string | undefined;`;

const mistakes = [
  'useList(Barn, { namespace: "prod" });',
  'useList(Manor, { namespace: "prod", fieldSelector: { "spec.size": "2" } });',
  "useList(Manor, { limit: 1 });",
  "useList(Manor).items[0]!.spec.size = 3;",
  "useList(Manor).items.sort();",
  'useObject(Manor, { name: "web" });',
  'useObject(Manor, { namespace, name: "web" });',
  'useObject(Barn, { namespace: "prod", name: "red" });',
  'useObject(Barn, { name: "red" }).object.metadata;',
  "informer.snapshot().pop();",
];

const valid = [
  'const items: readonly DeepReadonly<StoredManor>[] = useList(Manor, { namespace, fieldSelector: { "spec.image": "a" } }).items;',
  'const uid: string | undefined = useList(Barn, { labelSelector: "a" }).items[0]?.metadata.uid;',
  'const size: number | undefined = useObject(Manor, { namespace: "prod", name: "web" }).object?.spec.size;',
  'const message: string | undefined = useObject(Barn, { name: "red" }).error?.message;',
  'const use = <T extends KindTypes>(kind: KindDescriptor<T>) => [useList(kind), useList(kind, { namespace }), useObject(kind, { namespace: "a", name: "b" })];',
  "const size: number | undefined = useSyncExternalStore(informer.subscribe, informer.snapshot)[0]?.spec.size;",
];

test("the hooks are typed by the descriptor", async () => {
  const { folder } = await generateInScratch({ inputs: [sampleCrds] });
  const snippets = Object.fromEntries([...mistakes, ...valid].map((code) => [code, code]));
  const errors = await compileSnippets(folder, prelude, snippets);
  expect(valid.flatMap((code) => errors[code])).toEqual([]);
  expect(mistakes.filter((code) => errors[code]?.length !== 1)).toEqual([]);
});
