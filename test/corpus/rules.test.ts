import { beforeAll, describe, expect, test } from "vitest";
import { deepCopy } from "../../src/core/deep-copy.js";
import { connect } from "../../src/runtime/public.js";
import { isObject, type JsonObject } from "../../src/core/json-values.js";
import type { Transport } from "../../src/runtime/rest/transport.js";
import { KUBERNETES_VERSIONS, refusedRules } from "../../src/schema/index.js";
import type { Fault, KindSchema } from "../../src/schema/public.js";
import { applyDefaults } from "../../src/schema/normalize.js";
import { readCrds } from "../../src/testing/cluster/crds.js";
import { startTestCluster } from "../../src/testing/index.js";
import { hasCluster, kubernetes } from "../support/cluster.js";
import { type Corpus, hasCorpus, loadCorpus, nameOf } from "../support/corpus.js";
import { describeTarget, observe, targetsOf, type Trial, trialsFor } from "./rule-trials.js";
import { collectionPath, dryRun, linesOf, type ServerVerdict } from "../support/dry-run.js";
import { summary } from "../support/mutations.js";
import { Random } from "../support/random.js";

const MUTATIONS = 2;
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
  // The server names no field for a failed oneOf, anyOf, allOf or not, or for a number beyond its format.
  const isNamed = ({ message }: Fault): boolean =>
    !/must (?:not )?validate|value must be of type/.test(message);
  return summary(ours.filter(isNamed)) === summary(theirs.filter(isNamed)) ? undefined : "the other faults";
}

describe.skipIf(!hasCorpus)("the CEL rules of the corpus", () => {
  let corpus: Corpus;
  beforeAll(async () => {
    corpus = await loadCorpus(kubernetes);
  });

  test.for(KUBERNETES_VERSIONS)("compile on %s", (release) => {
    for (const schema of corpus.schemas)
      expect.soft(refusedRules(schema.shape(), release), crdNameOf(schema)).toEqual([]);
  });

  test.skipIf(!hasCluster)(
    "give a server's verdict on the examples, and on writes aimed at each distinct rule",
    async () => {
      const everyTarget = corpus.schemas.flatMap((schema) => targetsOf(schema));
      const unevaluated = new Map(everyTarget.map((target) => [target.rule.rule, target]));
      const targets = [...unevaluated.values()];
      expect(targets).not.toEqual([]);
      const names = new Set(targets.map(({ schema }) => crdNameOf(schema)));
      const examples = corpus.examples.filter(({ schema }) => names.has(crdNameOf(schema)));
      const random = new Random(1);
      const aimed = targets.flatMap((target) => {
        const own = examples.filter(({ schema }) => schema === target.schema).map(({ object }) => object);
        return trialsFor(random, target, own, MUTATIONS);
      });

      const crds = (await readCrds(corpus.inputs))
        .filter(({ metadata }) => names.has(metadata.name!))
        .map(forServer);
      await using cluster = await startTestCluster({ crds, watchCache: false });
      await using transport = await connect({ kubeconfig: cluster.kubeconfig, onWarning: () => {} });
      const disagreements: string[] = [];
      const queue = [...examples, ...aimed].values();
      const work = async (): Promise<void> => {
        for (const planned of queue) {
          const trial = await prepare(transport, planned);
          const { schema, object, old, isStatus } = trial;
          const verb = isStatus ? "status" : old ? "update" : "create";
          const server = await dryRun(transport, schema.descriptor, object, verb);
          const labels = targetsOf(schema).map(({ rule }) => (rule.message || rule.rule).trim());
          const disagreement = disagreementOf(trial, server, labels);
          const { result, outcomes } = observe(trial);
          if (disagreement !== undefined) {
            const ours = linesOf(result.faults).join("; ");
            disagreements.push(
              `${nameOf(object)} differs in ${disagreement}:\n  ${ours}\n  ${server.message}`,
            );
          } else if (server.faults !== undefined && !server.rulesSkipped) {
            for (const [rule] of outcomes) unevaluated.delete(rule);
          }
        }
      };
      await Promise.all(Array.from({ length: CONCURRENT_REQUESTS }, work));
      expect(disagreements).toEqual([]);
      expect([...unevaluated.values()].map(describeTarget), "never evaluated").toEqual([]);
    },
  );
});
