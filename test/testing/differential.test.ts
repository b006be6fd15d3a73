import { expect, test } from "vitest";
import { connect } from "../../src/runtime/public.js";
import { describeWithCluster } from "../support/cluster.js";
import { generateInScratch } from "../support/generate.js";
import { compare, type Outcome } from "./differential/compare.js";
import { describeSelectors } from "./differential/selectors.js";
import { SUBJECTS } from "./differential/subjects.js";

// For a longer search: KGEN_SEEDS=200 npx vitest run test/testing/differential.test.ts
const SEEDS = Number(process.env["KGEN_SEEDS"] ?? 2);
const STEPS = 50;

const crds = ["test/testing/fixtures/widgets.yaml", "test/testing/fixtures/gateways.yaml"];
const { schemas } = await (await generateInScratch({ inputs: crds })).load("schemas.ts");

describeWithCluster(
  "random operations get the same answers and events",
  { crds, watchCache: false },
  (cluster) => {
    test.for(SUBJECTS)("$kind", { timeout: 60_000 * SEEDS }, async (subject, { onTestFinished }) => {
      const real = await connect({ kubeconfig: cluster.kubeconfig, onWarning: () => {} });
      onTestFinished(() => real.close());
      const outcomes: Outcome[] = [];
      for (let seed = 0; seed < SEEDS * ({ Widget: 4, Gateway: 2 }[subject.kind] ?? 1); seed++) {
        const outcome = await compare(real, { schemas }, subject, seed, STEPS);
        const { at, real: expected, fake: actual } = outcome.difference ?? {};
        expect.soft(actual, at).toEqual(expected);
        outcomes.push(outcome);
      }
      // The run must have been more than a string of refusals.
      const codes = outcomes.flatMap((outcome) => outcome.codes);
      expect(codes).toEqual(expect.arrayContaining([200, 201, 404, 409]));
      expect(outcomes.reduce((sum, { events }) => sum + events, 0)).toBeGreaterThan(codes.length / 10);
    });

    describeSelectors(cluster, schemas, SEEDS);
  },
);
