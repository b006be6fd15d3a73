import { join } from "node:path";
import { expect, test } from "vitest";
import { judge, mutate } from "../support/mutations.js";
import { Random } from "../support/random.js";
import { stringifyJson } from "../../src/core/index.js";
import { connect } from "../../src/runtime/public.js";
import { describeWithCluster } from "../support/cluster.js";
import { crdFor, withSpec } from "../support/crds.js";
import { generateInScratch, scratch } from "../support/generate.js";
import { FORMAT_SAMPLES, KEYWORD_SAMPLES } from "./samples.js";

// A number is refused even by a server that ignores the format.
const formats = Object.entries(FORMAT_SAMPLES).map(
  ([format, texts]) =>
    [format, [{ type: "string", format }, [...texts, ...(format.startsWith("k8s-") ? [1] : [])]]] as const,
);
const samples = [...formats, ...Object.entries(KEYWORD_SAMPLES)].map(([name, [schema, values]]) => ({
  name,
  schema,
  values,
}));
const crd = crdFor(withSpec(Object.fromEntries(samples.map(({ name, schema }) => [name, schema]))));
const folder = scratch({ "crd.json": stringifyJson(crd) });
const { load } = await generateInScratch({ inputs: [join(folder, "crd.json")] }, folder);
const [schema] = (await load("schemas.ts")).schemas;
const thing = (spec: object) => ({
  apiVersion: "test.example.com/v1",
  kind: "Thing",
  metadata: { name: "t" },
  spec,
});

describeWithCluster("the validator agrees with a dry run", { crds: crd }, (cluster) => {
  async function expectAgreement(objects: Record<string, unknown>[]) {
    const transport = await connect({ kubeconfig: cluster.kubeconfig, onWarning: () => {} });
    const judgements = [];
    for (const object of objects) judgements.push({ object, ...(await judge(transport, schema, object)) });
    await transport.close();
    expect(judgements.filter(({ disagreement }) => disagreement)).toEqual([]);
    expect(new Set(judgements.map(({ accepted }) => accepted))).toEqual(new Set([true, false]));
  }

  test.for(samples)("on $name", ({ name, values }) =>
    expectAgreement(values.map((value) => thing({ [name]: value }))),
  );

  test("on seeded mutations", async () => {
    const random = new Random(1);
    const count = Number(process.env["KGEN_SEEDS"] ?? 3) * 100;
    const base = () => {
      const { name, values } = random.pick(samples);
      return thing({ [name]: values[0] });
    };
    await expectAgreement(Array.from({ length: count }, () => mutate(random, base(), schema)));
  });
});
