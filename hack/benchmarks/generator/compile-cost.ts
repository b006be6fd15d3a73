import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";
import { type Comparison, measureProcess, median, ROOT, takeTurns } from "../shared/index.js";
import { type Bench, environmentOf, KGEN, PEERS_FOLDER } from "./contenders.js";
import type { Workload } from "./workloads.js";

const MODULE = "./gen/monitoring.coreos.com/v1/index.js";

const EVERY_VERB = `
import { clientFor, type Transport } from "kgen/runtime";
import { deepCopyPrometheus, Prometheus } from "${MODULE}";
declare const transport: Transport;
const client = clientFor(transport, Prometheus, "monitoring");
const created = await client.create({ metadata: { name: "a" }, spec: { containers: [{ name: "b", ports: [{ containerPort: 1 }] }] } });
const read = await client.get("a");
const { metadata } = await client.list({ labelSelector: { a: "b" } });
for await (const one of client.listAll()) one.spec.scrapeInterval.length;
for await (const { object } of client.watch({ resourceVersion: metadata.resourceVersion })) object.spec.replicas;
await client.update({ ...read, spec: { ...read.spec, replicas: 2 } });
await client.updateStatus(deepCopyPrometheus(created));
await client.modify("a", (object) => { object.spec.paused = true; });
await client.patch("a", { merge: { spec: { storage: { volumeClaimTemplate: { spec: { storageClassName: null } } } } } });
await client.patch("a", { json: [
  { op: "replace", path: "/spec/containers/0/env/0/valueFrom/secretKeyRef/key", value: "c" },
  { op: "remove", path: "/spec/affinity/podAffinity/preferredDuringSchedulingIgnoredDuringExecution/0/podAffinityTerm/labelSelector" },
] });
await client.apply({ metadata: { name: "a" }, spec: { remoteWrite: [{ url: "d" }] } }, { force: true });
await client.applyStatus({ metadata: { name: "a" }, status: { paused: false } });
await client.updateScale("a", { ...(await client.getScale("a")), spec: { replicas: 1 } });
await client.applyScale("a", { spec: { replicas: 1 } });
await client.delete("a");
await client.deleteCollection();
`;

const ONE_CLIENT = `
import { clientFor, connect } from "kgen/runtime";
import { Prometheus } from "${MODULE}";
console.log(await clientFor(await connect(), Prometheus, "monitoring").list());
`;

const ONE_PEER_CLIENT = `
import { CustomObjectsApi, KubeConfig } from "@kubernetes/client-node";
const config = new KubeConfig();
config.loadFromDefault();
console.log(await config.makeApiClient(CustomObjectsApi).listNamespacedCustomObject({}));
`;

/** What generated code costs its users: in the compiler, and in a bundle. Nothing here is executed. */
export async function compileCosts(bench: Bench, prometheus: Workload): Promise<Comparison[]> {
  const project = join(bench.work, "project");
  mkdirSync(join(project, "node_modules"), { recursive: true });
  symlinkSync(ROOT, join(project, "node_modules/kgen"), "junction");
  writeFileSync(join(project, "package.json"), '{ "type": "module" }');
  await measureProcess(bench.node, KGEN(prometheus, join(project, "gen")), { env: environmentOf(bench) });
  writeFileSync(join(project, "verbs.ts"), EVERY_VERB);
  const typesOnly = [...KGEN(prometheus, join(project, "bare")), "--types-only"];
  await measureProcess(bench.node, typesOnly, { env: environmentOf(bench) });
  writeFileSync(join(project, "bare.ts"), `export type * from "${MODULE.replace("gen", "bare")}";\n`);
  return [
    await compilerCost(bench, project, "7", "typescript"),
    await compilerCost(bench, project, "5.9", "typescript-5"),
    await bundleCost(project),
  ];
}

/** The wall time of one of the installed compilers on a file. */
async function compile(bench: Bench, cwd: string, compiler: string, file: string): Promise<number> {
  const flags = "--strict --noEmit --skipLibCheck --module nodenext --target es2022".split(" ");
  const args = [join(ROOT, "node_modules", compiler, "bin/tsc"), ...flags, file];
  return (await measureProcess(bench.node, args, { cwd, env: environmentOf(bench) })).wallMs;
}

async function compilerCost(bench: Bench, cwd: string, version: string, name: string): Promise<Comparison> {
  const { verbs, bare } = await takeTurns(bench.rounds, {
    verbs: () => compile(bench, cwd, name, "verbs.ts"),
    bare: () => compile(bench, cwd, name, "bare.ts"),
  });
  const measure = `tsc ${version}, every verb of Prometheus`;
  return {
    measure,
    unit: "ms",
    kgen: median(verbs),
    peer: "the bare types",
    peerValue: median(bare),
  };
}

async function bundle(contents: string, resolveDir: string): Promise<string> {
  const settings = { bundle: true, minify: true, write: false, platform: "node", format: "esm" } as const;
  const { outputFiles } = await build({ ...settings, stdin: { contents, resolveDir, loader: "ts" } });
  return outputFiles.map(({ text }) => text).join("");
}

async function bundleCost(project: string): Promise<Comparison> {
  const own = await bundle(ONE_CLIENT, project);
  const kinds = [...own.matchAll(/plural:"(\w+)"/g)].map(([, plural]) => plural);
  if (kinds.join() !== "prometheuses")
    throw new Error(`one client's bundle holds the kinds: ${kinds.join(", ")}`);
  const peer = await bundle(ONE_PEER_CLIENT, PEERS_FOLDER);
  const measure = "one client, bundled and minified";
  return {
    measure,
    unit: "kB",
    kgen: own.length / 1000,
    peer: "client-node",
    peerValue: peer.length / 1000,
  };
}
