import { beforeAll, describe, expect, test } from "vitest";
import type { Kind, Schema } from "../../src/generator/sources/model.js";
import { connect } from "../../src/runtime/public.js";
import { validatorFor } from "../../src/schema/public.js";
import { mapDeep } from "../../src/schema/type-graph.js";
import { startTestCluster } from "../../src/testing/index.js";
import { hasCluster, kubernetes } from "../support/cluster.js";
import { type Example, hasCorpus, loadCorpus, nameOf } from "../support/corpus.js";
import { judge, mutate } from "../support/mutations.js";
import { Random } from "../support/random.js";

/** The CRDs are installed without their rules, which rules.test.ts compares. */
const NO_RULES = { evaluate: () => ({ faults: [], warnings: [], unevaluatedRules: [] }) };
const MUTATIONS = 8;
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

describe.skipIf(!hasCorpus)("the generated validators", () => {
  let examples: Example[];
  beforeAll(async () => {
    ({ examples } = await loadCorpus(kubernetes));
  });

  test("accept every example", () => {
    for (const { object, schema } of examples)
      expect.soft(validatorFor(schema)(object).faults, nameOf(object)).toEqual([]);
  });

  test.skipIf(!hasCluster)(
    "agree with a server's dry run on mutations of each, CEL rules aside",
    async () => {
      const random = new Random(1);
      const trials = examples.flatMap(({ object, schema }) => {
        const mutants = Array.from({ length: MUTATIONS }, () => mutate(random, object, schema));
        return [object, ...mutants].map((candidate) => ({ candidate, schema: { ...schema, cel: NO_RULES } }));
      });
      await using cluster = await startTestCluster({ crds: crdsFor(examples), watchCache: false });
      await using transport = await connect({ kubeconfig: cluster.kubeconfig, onWarning: () => {} });
      const disagreements: string[] = [];
      const queue = trials.values();
      const work = async (): Promise<void> => {
        for (const { candidate, schema } of queue) {
          const { disagreement } = await judge(transport, schema, candidate);
          if (disagreement !== undefined) disagreements.push(`${nameOf(candidate)}: ${disagreement}`);
        }
      };
      await Promise.all(Array.from({ length: CONCURRENT_REQUESTS }, work));
      expect(disagreements).toEqual([]);
    },
  );
});
