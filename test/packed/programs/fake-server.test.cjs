const { clientFor, isNotFound } = require("kgen/runtime");
const { FakeServer } = require("kgen/testing");
const { At } = require("second/cnat.programming-kubernetes.info/v1alpha1");
const { schemas } = require("second/schemas");

test("kgen's own CommonJS build serves an SDK's kinds from the fake server", async () => {
  const ats = clientFor(new FakeServer({ schemas }).transport, At, "default");
  await ats.create({ metadata: { name: "a" }, spec: { schedule: "now", command: "true" } });
  expect((await ats.list()).items).toHaveLength(1);
  expect(isNotFound(await ats.get("b").catch((error) => error))).toBe(true);
});
