// Checks the generated validators against a corpus: they accept every example, and agree with a real server's
// dry run on seeded mutations of each.
// CEL rules are left to verify-corpus-rules.ts.
// Usage: tsx hack/verify-corpus-validation.ts [--mutations 8] [--seed 1] [folder of <project>/crds and /examples]
import { parseArgs } from "node:util";
import type { Kind, Schema } from "../src/model/model.js";
import { connect } from "../src/runtime/index.js";
import { validatorFor } from "../src/runtime/validation/index.js";
import { mapDeep } from "../src/sources/type-graph.js";
import { startTestCluster } from "../src/testing/index.js";
import { type Example, loadCorpus, nameOf } from "./corpus/load.js";
import { judge, mutate } from "./mutations.js";
import { Random } from "./random.js";

/** The CRDs are installed without their rules, which have a script of their own. */
const NO_RULES = { evaluate: () => ({ faults: [], warnings: [], unevaluatedRules: [] }) };

const { values, positionals } = parseArgs({
  options: { mutations: { type: "string", default: "8" }, seed: { type: "string", default: "1" } },
  allowPositionals: true,
});
const CONCURRENT_REQUESTS = 4;

/** Without CEL rules, so that they are out of the comparison, and without descriptions, which only slow it. */
function forServer({
  description: _description,
  "x-kubernetes-validations": _rules,
  ...schema
}: Schema): Schema {
  // v1 wants every list key required or defaulted, and v1beta1 did not.
  for (const key of schema["x-kubernetes-list-map-keys"] ?? []) {
    const field = schema.items?.properties?.[key];
    if (field && field.default === undefined && !schema.items?.required?.includes(key)) field.default = "TCP";
  }
  return schema;
}

/** Every object of a v1beta1 CRD may keep unknown fields, but v1 does not let metadata say so. */
function asV1(root: Schema): Schema {
  delete root.properties?.["metadata"]?.["x-kubernetes-preserve-unknown-fields"];
  return root;
}

/** One CRD for each kind, with the versions that the examples use. */
function crdsFor(examples: readonly Example[]): object[] {
  const byName = new Map<string, Set<Kind>>();
  for (const { kind } of examples) {
    const name = `${kind.plural}.${kind.group}`;
    byName.set(name, (byName.get(name) ?? new Set<Kind>()).add(kind));
  }
  return [...byName].map(([name, kinds]) => {
    const [{ group, scope, kind, plural }] = [...kinds] as [Kind];
    const versions = [...kinds].map(({ version, schema, subresources: { status, scale } }, index) => ({
      name: version,
      served: true,
      storage: index === 0,
      subresources: { status: status ? {} : undefined, scale },
      schema: { openAPIV3Schema: asV1(mapDeep(schema, forServer)) },
    }));
    return {
      apiVersion: "apiextensions.k8s.io/v1",
      kind: "CustomResourceDefinition",
      metadata: { name, annotations: { "api-approved.kubernetes.io": "unapproved, for a test" } },
      spec: { group, scope, names: { kind, plural }, versions },
    };
  });
}

function report(problem: string): void {
  console.log(problem.slice(0, 1500));
  process.exitCode = 1;
}

async function compareWithServer(examples: readonly Example[]): Promise<void> {
  const random = new Random(Number(values.seed));
  const trials = examples.flatMap(({ object, schema }) => {
    const mutants = Array.from({ length: Number(values.mutations) }, () => mutate(random, object, schema));
    return [object, ...mutants].map((candidate) => ({ candidate, schema: { ...schema, cel: NO_RULES } }));
  });
  const tally = { accepted: 0, refused: 0, disagreements: 0 };
  const cluster = await startTestCluster({ crds: crdsFor(examples), watchCache: false });
  const transport = await connect({ kubeconfig: cluster.kubeconfig, onWarning: () => {} });
  const queue = trials.values();
  const work = async (): Promise<void> => {
    for (const { candidate, schema } of queue) {
      const { accepted, disagreement } = await judge(transport, schema, candidate);
      tally[accepted ? "accepted" : "refused"]++;
      if (disagreement !== undefined && tally.disagreements++ < 20)
        report(`${nameOf(candidate)}: ${disagreement}`);
    }
  };
  await Promise.all(Array.from({ length: CONCURRENT_REQUESTS }, work)).finally(() =>
    Promise.all([transport.close(), cluster.stop()]),
  );
  console.log(
    `${trials.length} dry runs: the server accepted ${tally.accepted} and refused ${tally.refused}; ${tally.disagreements} disagreements`,
  );
}

const { examples } = await loadCorpus(positionals[0]);
const refused = examples.filter(({ object, schema }) => {
  const [fault] = validatorFor(schema)(object).faults;
  if (fault !== undefined) report(`${nameOf(object)}: ${fault.path}: ${fault.message}`);
  return fault !== undefined;
});
console.log(`${examples.length - refused.length} of ${examples.length} examples are valid`);
await compareWithServer(examples);
