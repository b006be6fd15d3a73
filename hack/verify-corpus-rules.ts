// Compares the validators with a real server on a corpus's CEL rules: on its examples, and on seeded creates and
// updates that are aimed at each rule. `--quick` takes each distinct rule at only one of its places.
// Usage: tsx hack/verify-corpus-rules.ts [--quick] [--mutations 8] [--seed 1] [folder of <project>/crds and /examples]
import { parseArgs } from "node:util";
import { deepCopy } from "../src/runtime/client/deep-copy.js";
import { connect } from "../src/runtime/index.js";
import { isObject, type JsonObject } from "../src/runtime/json-values.js";
import type { Transport } from "../src/runtime/rest/transport.js";
import { compileFaults } from "../src/runtime/validation/cel/programs.js";
import type { Fault, KindSchema } from "../src/runtime/validation/index.js";
import { applyDefaults } from "../src/runtime/validation/normalize.js";
import { readCrds } from "../src/testing/cluster/crds.js";
import { startTestCluster } from "../src/testing/index.js";
import { loadCorpus, nameOf } from "./corpus/load.js";
import {
  describeTarget,
  observe,
  type Outcome,
  type Target,
  targetsOf,
  type Trial,
  trialsFor,
} from "./corpus/rule-trials.js";
import { collectionPath, dryRun, linesOf, type ServerVerdict } from "./dry-run.js";
import { summary } from "./mutations.js";
import { Random } from "./random.js";

const { values, positionals } = parseArgs({
  options: {
    quick: { type: "boolean", default: false },
    mutations: { type: "string", default: "8" },
    seed: { type: "string", default: "1" },
  },
  allowPositionals: true,
});
const CONCURRENT_REQUESTS = 4;
/** A version without a schema, through which any old object can be stored. */
const LAX = "v0";

function crdNameOf({ descriptor }: KindSchema): string {
  return `${descriptor.plural}.${descriptor.group}`;
}

/** As published, but with the lax version, and without the webhook and the descriptions. */
function forServer(crd: object): object {
  const text = JSON.stringify(crd, (key, value) =>
    key === "description" && !isObject(value) ? undefined : value,
  );
  const { spec, ...rest } = JSON.parse(text) as { spec: { versions: object[] } };
  const openAPIV3Schema = { type: "object", "x-kubernetes-preserve-unknown-fields": true };
  const lax = { name: LAX, served: true, storage: true, schema: { openAPIV3Schema } };
  const versions = [...spec.versions.map((version) => ({ ...version, storage: false })), lax];
  return { ...rest, spec: { ...spec, versions, conversion: undefined } };
}

let stored = 0;

/** Stores an update's old object, and gives the trial as it is sent. */
async function prepare(transport: Transport, trial: Trial): Promise<Trial> {
  const { descriptor } = trial.schema;
  const metadata = { ...(trial.object["metadata"] as { name: string }), namespace: undefined };
  if (trial.old === undefined) return { ...trial, object: { ...trial.object, metadata } };
  const name = `${metadata.name}-${stored++}`;
  const apiVersion = `${descriptor.group}/${LAX}`;
  const body = { ...deepCopy(trial.old), apiVersion, metadata: { name } };
  // The server defaults a stored object only by the version that stores it.
  applyDefaults(body, trial.schema.shape());
  await transport.request({
    method: "POST",
    path: collectionPath({ ...descriptor, version: LAX, apiVersion }),
    body,
  });
  const { body: read } = await transport.request({
    method: "GET",
    path: `${collectionPath(descriptor)}/${name}`,
  });
  const old = read as JsonObject;
  const changes = trial.isStatus ? { ...old, status: trial.object["status"] } : trial.object;
  return { ...trial, old, object: { ...changes, metadata: old["metadata"] } };
}

function disagreementOf(trial: Trial, server: ServerVerdict, labels: readonly string[]): string | undefined {
  const { result, ruleFaults } = observe(trial);
  const inScope = (faults: readonly Fault[]): Fault[] =>
    faults.filter(({ path }) => !trial.isStatus || path.startsWith("status"));
  const [ours, theirs] = [inScope(result.faults), inScope(server.faults ?? [])];
  // A write of the status also meets the rules at the root, which the validator judges with the spec.
  if (trial.isStatus ? ours.length > 0 && server.accepted : result.valid !== server.accepted)
    return "the verdict";
  if (server.faults === undefined) return undefined;
  if (server.rulesSkipped ? ruleFaults.length > 0 : !result.celEvaluated) return "whether rules run";
  const isFromRule = ({ message }: Fault): boolean =>
    labels.some((label) => message.endsWith(label)) || ruleFaults.some((fault) => fault.message === message);
  if (linesOf(inScope(ruleFaults)).join() !== linesOf(theirs.filter(isFromRule)).join())
    return "the rules' faults";
  // The server names no field for a failed oneOf, anyOf, allOf or not.
  const isNamed = ({ message }: Fault): boolean => !/must (?:not )?validate/.test(message);
  return summary(ours.filter(isNamed)) === summary(theirs.filter(isNamed)) ? undefined : "the other faults";
}

function report(problem: string): void {
  console.log(problem.slice(0, 3000));
  process.exitCode = 1;
}

const { inputs, schemas, examples } = await loadCorpus(positionals[0]);
const everyTarget = schemas.flatMap((schema) => targetsOf(schema));
for (const schema of schemas) {
  for (const { path, cause } of compileFaults(schema.shape()))
    report(`${crdNameOf(schema)} ${path}: ${cause}`);
}
const distinct = new Map(everyTarget.map((target) => [target.rule.rule, target]));
const targets: Target[] = values.quick ? [...distinct.values()] : everyTarget;
const names = new Set(targets.map(({ schema }) => crdNameOf(schema)));
const relevant = examples.filter(({ schema }) => names.has(crdNameOf(schema)));
const random = new Random(Number(values.seed));
const trials: Trial[] = [
  ...relevant,
  ...targets.flatMap((target) => {
    const own = relevant.filter(({ schema }) => schema === target.schema).map(({ object }) => object);
    return trialsFor(random, target, own, Number(values.mutations));
  }),
];

const seen = new Map([...distinct.keys()].map((rule) => [rule, new Set<Outcome>()]));
const tally = { accepted: 0, refused: 0, updates: 0, disagreements: 0 };
const crds = (await readCrds(inputs)).filter(({ metadata }) => names.has(metadata.name!)).map(forServer);
await using cluster = await startTestCluster({ crds, watchCache: false });
await using transport = await connect({ kubeconfig: cluster.kubeconfig, onWarning: () => {} });
const queue = trials.values();

async function work(): Promise<void> {
  for (const planned of queue) {
    const trial = await prepare(transport, planned);
    const { schema, object, old, isStatus } = trial;
    const server = await dryRun(
      transport,
      schema.descriptor,
      object,
      isStatus ? "status" : old ? "update" : "create",
    );
    const labels = targetsOf(schema).map(({ rule }) => (rule.message || rule.rule).trim());
    const disagreement = disagreementOf(trial, server, labels);
    const { result, outcomes } = observe(trial);
    tally[server.accepted ? "accepted" : "refused"]++;
    if (old) tally.updates++;
    if (disagreement !== undefined && tally.disagreements++ < 20)
      report(
        `${nameOf(object)} differs in ${disagreement}:\n  ${linesOf(result.faults).join("; ")}\n  ${server.message}`,
      );
    if (disagreement === undefined && server.faults !== undefined && !server.rulesSkipped)
      for (const [rule, outcome] of outcomes) seen.get(rule)!.add(outcome);
  }
}
await Promise.all(Array.from({ length: CONCURRENT_REQUESTS }, work));

const oneSided = [...seen].filter(([, outcomes]) => !outcomes.has("pass") || !outcomes.has("fail"));
for (const [rule, outcomes] of oneSided) {
  const description = describeTarget(distinct.get(rule)!);
  if (outcomes.size === 0) report(`never evaluated: ${description}`);
  else console.log(`only ${[...outcomes].join(" and ")}: ${description}`);
}
console.log(
  `${everyTarget.length} rules, ${distinct.size} of them distinct; ${distinct.size - oneSided.length} were seen both to pass and to fail`,
);
console.log(
  `${trials.length} dry runs on ${crds.length} CRDs, ${tally.updates} of them updates: the server accepted ${tally.accepted} and refused ${tally.refused}; ${tally.disagreements} disagreements`,
);
