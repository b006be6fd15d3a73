import { cpSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { compile } from "../support/compile.js";
import { generateInScratch, root, sampleCrds, scratch } from "../support/generate.js";

const library = `
import { anyOf, generationChanged, hasFinalizer, Manager, migrateStorage, type ReconcileContext } from "kgen/controller";
import { useList, useObject } from "kgen/react";
import * as kgen from "kgen/runtime";
import { FakeClock, FakeServer } from "kgen/testing";
import { Manor, type ManorTypes } from "./gen/farm.example.com/v1/index.js";
import { Clientset, InformerFactory } from "./gen/index.js";

export const transport = await kgen.connect();
export const clientset = new Clientset(transport);
export const manors = clientset.farmV1().manors("prod");
export const wrapped = { ...manors, everywhere: kgen.clientFor(transport, Manor) };
export const [web, events] = [await manors.get("web"), manors.watch()];
export const cachedSpec = new InformerFactory(clientset).farmV1().manors().lister().get("prod", "web")?.spec;
export const conflicts = (errors: unknown[]) => errors.filter(kgen.isConflict);
export const dynamic = { client: new kgen.DynamicClient(transport).resource(Manor), ...kgen.Unstructured };

export const manifest = (given: kgen.Manifest<Manor>) => given;
export const applied = ({ spec }: kgen.ApplyConfiguration<Manor>) => spec;
export const merged = ({ spec }: kgen.MergePatch<Manor>) => spec;
export const strategic = ({ spec }: kgen.StrategicPatch<Manor>) => spec;
export const options = (given: kgen.ConnectOptions & kgen.FetchTransportOptions) => ({ ...given });

export const manager = new Manager(transport, { name: "test" });
export const recorder = { ...manager.events };
export const context = (given: ReconcileContext<ManorTypes>) => ({ ...given });
export const builder = manager
  .controller()
  .for(Manor, { predicate: anyOf(generationChanged, ({ object }) => object.spec.size > 1) });
export const isHeld = (manor: Manor) => hasFinalizer(manor, "example.com/held");
export const light = manager.controller().for(Manor).owns(Manor, { metadataOnly: true });
export const migration = await migrateStorage(transport, Manor);
export const doubles = { clock: new FakeClock(), server: new FakeServer() };

export const useManors = () => [useList(Manor), useObject(Manor, { namespace: "prod", name: "web" })] as const;
export const table = { columns: kgen.columnsOf(Manor), cells: kgen.cellsOf(Manor, web) };
export const installed = await new kgen.DynamicClient(transport).applyAll([]);
export const { kept, pruned } = installed;
export const values = { status: kgen.statusOf(web), sum: kgen.quantity("1").plus("1") };
export const failures = (errors: unknown[]) => [errors.filter(kgen.isNotReady), errors.filter(kgen.isPruneError)] as const;
`;

test.each(["5.9", "7"] as const)("TypeScript %s can declare what a library exports", async (typescript) => {
  const folder = scratch({ "package.json": '{ "type": "module" }', "library.ts": library });
  await generateInScratch({ inputs: [sampleCrds] }, folder);
  // Installed, because inside this package the compiler could name any type by its file's path.
  const filter = (path: string) => !/\.c?js$/.test(path);
  for (const entry of ["package.json", "dist"]) {
    cpSync(join(root, entry), join(folder, "node_modules/kgen", entry), { recursive: true, filter });
  }
  const compilerOptions = { declaration: true, skipLibCheck: true };
  expect(await compile(folder, { typescript, compilerOptions, include: ["library.ts"] })).toEqual([]);
});
