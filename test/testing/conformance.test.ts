import { describe } from "vitest";
import { FakeServer } from "../../src/testing/index.js";
import { describeWithCluster, kubernetes } from "../support/cluster.js";
import { generateInScratch, sampleCrds } from "../support/generate.js";
import { describeBuiltinKinds } from "./conformance/builtin.js";
import { describeCel } from "./conformance/cel.js";
import { describeCrds } from "./conformance/crds.js";
import { describePods } from "./conformance/pods.js";
import { describeReads } from "./conformance/reads.js";
import { describeReleases } from "./conformance/releases.js";
import { type Server, useContext } from "./conformance/context.js";
import { describeWrites } from "./conformance/writes.js";

const crds = [sampleCrds, "test/testing/fixtures/widgets.yaml", "test/testing/fixtures/gateways.yaml"];
const generated = await generateInScratch({ inputs: crds, builtin: ["apps/v1", "core/v1", "batch/v1"] });
const [gen, { schemas }] = await Promise.all([generated.load(), generated.load("schemas.ts")]);

/** The one suite. Nothing in it knows which server it is talking to. */
function conformance(server: Server) {
  const context = useContext(server, gen);
  describeWrites(context);
  describeReads(context);
  describeBuiltinKinds(context);
  describeCel(context);
  describePods(context);
  describeCrds(context);
  describeReleases(context);
}

describe("FakeServer", () => conformance(new FakeServer({ kubernetes, schemas })));

// Without the watch cache, this etcd serves streaming lists, and a compaction expires watches at once.
describeWithCluster("kube-apiserver", { crds, watchCache: false }, conformance);
