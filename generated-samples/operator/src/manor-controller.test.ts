import { findCondition, isControlledBy, jsonLogger, Manager } from "kgen/controller";
import { ApiError } from "kgen/runtime";
import { FakeClock, FakeServer } from "kgen/testing";
import { expect, onTestFinished, test } from "vitest";
import type { ManorSpec } from "../gen/farm.example.com/v1/index.js";
import { Clientset } from "../gen/index.js";
import { schemas } from "../gen/schemas.js";
import { addManorController } from "./manor-controller.js";

async function startOperator(server: FakeServer, clock: FakeClock): Promise<Manager> {
  const manager = new Manager(server.connect(), {
    name: "manor-operator",
    clock,
    logger: jsonLogger({ level: "silent" }),
  });
  onTestFinished(() => manager.stop());
  addManorController(manager);
  await manager.start();
  await manager.idle();
  return manager;
}

/** A running operator, and a Manor named web that it has reconciled. */
async function setUp(spec: Partial<ManorSpec> = {}) {
  const clock = new FakeClock();
  const server = new FakeServer({ schemas, namespace: "prod", clock });
  const manager = await startOperator(server, clock);
  const clientset = new Clientset(server.connect({ fieldManager: "user" }));
  const manors = clientset.farmV1().manors("prod");
  await manors.create({ metadata: { name: "web" }, spec: { image: "nginx", ...spec } });
  await manager.idle();
  const [deployments, services] = [
    clientset.appsV1().deployments("prod"),
    clientset.coreV1().services("prod"),
  ];
  return { clock, server, manager, manors, deployments, services, manor: await manors.get("web") };
}

test("a Manor becomes a Deployment and a Service that it controls", async () => {
  const [envs, resources] = [[{ name: "MODE", value: "on" }], { limits: { memory: "1Gi" } }];
  const ports = [{ port: 80, targetPort: 8080, nodePort: 30_080 }, { port: 443 }];
  const { manor, deployments, services } = await setUp({ size: 3, envs, resources, ports });

  const [deployment, service] = [await deployments.get("web"), await services.get("web")];
  expect(deployment.spec).toMatchObject({
    replicas: 3,
    template: { spec: { containers: [{ image: "nginx", env: envs, resources }] } },
  });
  expect(service.spec).toMatchObject({
    type: "NodePort",
    ports,
    selector: deployment.spec.selector.matchLabels,
  });
  expect([isControlledBy(deployment, manor), isControlledBy(service, manor)]).toEqual([true, true]);
});

test("the status and the scale follow the Deployment", async () => {
  const { manager, manor, manors, deployments } = await setUp({ size: 2 });
  expect(findCondition(manor.status?.conditions, "Available")).toMatchObject({ status: "False" });

  const counts = { replicas: 2, readyReplicas: 2, updatedReplicas: 2, availableReplicas: 2 };
  await deployments.applyStatus({ metadata: { name: "web" }, status: { observedGeneration: 1, ...counts } });
  await manager.idle();
  const { status } = await manors.get("web");
  expect(findCondition(status?.conditions, "Available")).toMatchObject({
    status: "True",
    observedGeneration: 1,
  });
  expect((await manors.getScale("web")).status).toEqual({
    replicas: 2,
    selector: expect.stringContaining("app.kubernetes.io/instance=web"),
  });
});

test("what is taken out of the spec is taken out of the children", async () => {
  const { manager, manors, deployments, services } = await setUp({ envs: [{ name: "A", value: "1" }] });
  await manors.patch("web", { merge: { spec: { size: 0, envs: null, ports: [{ port: 81 }] } } });
  await manager.idle();
  const { spec } = await deployments.get("web");
  expect([spec.replicas, spec.template.spec?.containers[0]?.env ?? []]).toEqual([0, []]);
  expect((await services.get("web")).spec.ports).toMatchObject([{ port: 81 }]);
});

test("deleted and edited children are restored, and what others add to them stays", async () => {
  const { manager, deployments, services } = await setUp();
  await services.delete("web");
  await deployments.patch("web", { merge: { metadata: { labels: { team: "a" } }, spec: { replicas: 9 } } });
  await manager.idle();
  await services.get("web");
  expect(await deployments.get("web")).toMatchObject({
    metadata: { labels: { team: "a" } },
    spec: { replicas: 1 },
  });
});

test("a refusal is reported on the Manor, and retried", async () => {
  const { clock, server, manager, manors } = await setUp();
  const reconciled = async () => findCondition((await manors.get("web")).status?.conditions, "Reconciled");
  const mend = server.intercept({ verb: "apply", resource: "services" }, () => {
    throw new ApiError({ code: 422, reason: "Invalid", message: "port taken" });
  });
  await manors.patch("web", { merge: { spec: { ports: [{ port: 81 }] } } });
  await expect(manager.idle()).rejects.toThrow("port taken");
  expect(await reconciled()).toMatchObject({
    status: "False",
    message: expect.stringContaining("port taken"),
  });

  mend();
  await clock.advance(60_000);
  expect(await reconciled()).toMatchObject({ status: "True" });
});

test("a restarted operator writes nothing", async () => {
  const { clock, server, manager } = await setUp();
  await manager.stop();
  server.requests.length = 0;
  const restarted = await startOperator(server, clock);
  expect(await restarted.metrics.metrics()).toContain('result="success"} 1');
  expect(server.requests.filter(({ method }) => method !== "GET")).toEqual([]);
});
