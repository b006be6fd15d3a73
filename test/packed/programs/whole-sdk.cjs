const assert = require("node:assert/strict");

/** Runs a controller on the fake server with nothing but the SDK. `load` imports a module in the way under test. */
module.exports = async function run(load) {
  const { jsonLogger, Manager } = await load("second/controller");
  const { FakeServer } = await load("second/testing");
  const { clientFor, waitFor } = await load("second/runtime");
  const { Manor } = await load("second/farm.example.com/v1");
  const { schemas } = await load("second/schemas");

  const { transport } = new FakeServer({ schemas });
  const logger = jsonLogger({ level: "error" });
  const manager = new Manager(transport, { name: "farm", logger, leaderElection: { namespace: "default" } });
  manager
    .controller()
    .for(Manor)
    .reconcile(async ({ spec }, { applyStatus }) => void (await applyStatus({ replicas: spec.size })));
  await manager.start();
  try {
    const manors = clientFor(transport, Manor, "default");
    await manors.create({ metadata: { name: "web" }, spec: { image: "nginx", size: 3 } });
    await waitFor(manors, "web", ({ status }) => status?.replicas === 3, { timeoutMs: 50_000 });
    // The Lease is a built-in kind, which the fake knows from its data.
    const leases = await transport.request({ method: "GET", path: "/apis/coordination.k8s.io/v1/leases" });
    assert.equal(leases.body.items.length, 1);
    return "reconciled";
  } finally {
    await manager.stop();
  }
};
