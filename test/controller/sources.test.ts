import { join } from "node:path";
import { FakeServer } from "kgen/testing";
import { describe } from "vitest";
import { schemas } from "../../generated-samples/operator/gen/schemas.js";
import { describeWithCluster, useCluster } from "../support/cluster.js";
import { SAMPLE } from "../support/operator.js";
import { describeSources } from "./sources.js";

describe("on fake servers", () => {
  const connect = () => new FakeServer({ schemas }).transport;
  describeSources(connect, connect);
});

describeWithCluster("on two real servers", { crds: join(SAMPLE, "config/crd") }, (cluster) => {
  const other = useCluster();
  describeSources(
    () => cluster.transport,
    () => other.transport,
  );
});
