// What happens around the API server: kube-controller-manager's work, and calls to webhooks.
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { Manager, Webhooks } from "../../src/controller/public.js";
import { connect } from "../../src/runtime/public.js";
import { FakeServer } from "../../src/testing/index.js";
import { describeWithCluster } from "../support/cluster.js";
import { generateInScratch, sampleCrds } from "../support/generate.js";
import { type Server, useContext } from "./conformance/context.js";
import { describeGarbageCollection } from "./conformance/garbage-collection.js";
import { addShedWebhooks, describeWebhooks, SHED_CONFIGURATIONS } from "./conformance/webhooks.js";
import { compare } from "./differential/compare.js";
import { testOwnershipGraphs } from "./differential/ownership-graphs.js";
import { SHED } from "./differential/subjects.js";

const SEEDS = Number(process.env["KGEN_SEEDS"] ?? 2);

const crds = [sampleCrds, "test/testing/fixtures/sheds.yaml"];
const { load } = await generateInScratch({ inputs: crds, builtin: ["core/v1"] });
const [gen, { schemas }] = await Promise.all([load(), load("schemas.ts")]);
const kinds = {
  v1: (await load("yard.example.com/v1/index.ts")).Shed,
  v2: (await load("yard.example.com/v2/index.ts")).Shed,
  Pod: (await load("core/v1/index.ts")).Pod,
};
const logger = { debug() {}, info() {}, warn() {}, error() {} };
const webhooks = new Webhooks({ logger });
addShedWebhooks(webhooks, kinds);

function conformance(server: Server) {
  const context = useContext(server, gen);
  describeGarbageCollection(context);
  describeWebhooks(context);
}

describe("FakeServer", () => conformance(new FakeServer({ schemas, webhooks, garbageCollector: true })));

const options = {
  crds,
  webhooks: SHED_CONFIGURATIONS,
  convertedKinds: [kinds.v1],
  controllerManager: true,
  // With a watch cache, the server also reviews a write against the object that it has cached.
  watchCache: false,
};

describeWithCluster("a real cluster", options, (cluster) => {
  let manager: Manager;
  beforeAll(async () => {
    manager = new Manager(cluster.transport, { name: "sheds", webhooks: cluster.webhooks, logger });
    addShedWebhooks(manager, kinds);
    await manager.start();
  });
  afterAll(() => manager.stop());

  conformance(cluster);
  testOwnershipGraphs(cluster, SEEDS);

  test(
    "random operations in two versions get the same answers and events",
    { timeout: 120_000 * SEEDS },
    async ({ onTestFinished }) => {
      const real = await connect({ kubeconfig: cluster.kubeconfig, onWarning: () => {} });
      onTestFinished(() => real.close());
      const codes: number[] = [];
      for (let seed = 0; seed < SEEDS * 2; seed++) {
        const outcome = await compare(real, { schemas, webhooks }, SHED, seed, 50);
        const { at, real: expected, fake: actual } = outcome.difference ?? {};
        expect.soft(actual, at).toEqual(expected);
        codes.push(...outcome.codes);
      }
      expect(codes).toEqual(expect.arrayContaining([200, 201, 409, 422]));
    },
  );
});
