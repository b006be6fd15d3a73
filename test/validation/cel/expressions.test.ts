import { expect, test } from "vitest";
import { dryRun } from "../../support/dry-run.js";
import { LIBRARIES } from "../../../src/schema/cel/functions.js";
import { MACROS } from "../../../src/schema/cel/macros.js";
import {
  isAtLeast,
  KUBERNETES_VERSIONS,
  type KubernetesVersion,
  NEWEST_KUBERNETES,
} from "../../../src/schema/index.js";
import { type Fault, validatorFor } from "../../../src/schema/public.js";
import { describeWithCluster, kubernetes } from "../../support/cluster.js";
import { crdFor, object } from "../../support/crds.js";
import { generateKinds, listOf, storeCrd, withRules } from "./support.js";
import { DATA } from "./table-data.js";
import { EXTENSIONS } from "./table-extensions.js";
import { KUBERNETES } from "./table-kubernetes.js";
import { STANDARD } from "./table-standard.js";

/** A rule that always fails, so that its fault shows the expression's value or its error. */
const revealing = (expression: string, index: number) => ({
  rule: `size([${expression}]) == 0`,
  message: `#${index}`,
  messageExpression: `'%s #${index}'.format([[${expression}]])`,
});

const topics = Object.entries({ ...STANDARD, ...EXTENSIONS, ...KUBERNETES, ...DATA }).map(([name, topic]) => {
  const kind = `Of${name}Topic`;
  const spec = listOf(withRules(topic.schema, ...topic.expressions.map(revealing)), {
    maxItems: topic.values.length,
  });
  return { ...topic, name, kind, crd: crdFor(object({ spec }), { kind }) };
});

const topicsOf = (release: KubernetesVersion) =>
  topics.filter(({ since }) => !since || isAtLeast(release, since));

const uncalled = new Set<string>();
for (const library of LIBRARIES as Record<string, any>[]) {
  for (const [signature, entry] of Object.entries(library)) {
    const definition = typeof entry === "function" ? { run: entry } : entry;
    const run = (...args: unknown[]) => (uncalled.delete(signature), definition.run(...args));
    library[signature] = { ...definition, run };
    uncalled.add(signature);
  }
}
const kindNamed = await generateKinds(topics.map(({ crd }) => crd));

test("the table calls every function and macro", () => {
  for (const release of [KUBERNETES_VERSIONS[0], NEWEST_KUBERNETES]) {
    for (const { kind, values } of topicsOf(release)) {
      const { schema, make } = kindNamed(kind);
      const validate = validatorFor({ ...schema, kubernetes: release });
      expect(validate(make({ spec: values })).unevaluatedRules.slice(0, 3)).toEqual([]);
    }
  }
  expect([...uncalled]).toEqual([]);
  const text = topics.flatMap(({ expressions }) => expressions).join();
  expect([...MACROS.keys()].filter((key) => !text.includes(`.${key.split("/")[0]}(`))).toEqual([]);
});

describeWithCluster("an expression gives what the server gives", {}, (cluster) => {
  test.concurrent.for(topicsOf(kubernetes))(
    "for $name",
    async ({ kind, crd, values, expressions }, { expect }) => {
      await storeCrd(cluster, crd);
      const { descriptor, validate, make } = kindNamed(kind);
      const outcomes = (faults: readonly Fault[] = []) =>
        new Map(
          faults.map(({ path, reason, message }) => [
            `${path} ${/#\d+$/.exec(message)?.[0]}`,
            `${reason} ${message}`,
          ]),
        );
      const body = make({ spec: values });
      const verdict = await dryRun(cluster.transport, descriptor, body);
      const [ours, theirs] = [outcomes(validate(body).faults), outcomes(verdict.faults)];
      expect(theirs.size, verdict.message.slice(0, 500)).toBe(values.length * expressions.length);
      const differences = values.flatMap((self, at) =>
        expressions.flatMap((expression, index) => {
          const [kgen, server] = [ours, theirs].map((all) => all.get(`spec[${at}] #${index}`));
          return kgen === server ? [] : [{ expression, self, kgen, server }];
        }),
      );
      expect(differences.slice(0, 10)).toEqual([]);
    },
  );
});
