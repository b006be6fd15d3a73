import { FakeServer } from "kgen/testing";
import { schemas } from "../../generated-samples/operator/gen/schemas.js";
import { describeReconciling } from "./reconciling.js";

describeReconciling(() => new FakeServer({ schemas }).transport);
