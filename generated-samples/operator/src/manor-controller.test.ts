import { findCondition, isControlledBy, jsonLogger, Manager } from "kgen/controller";
import { FakeServer } from "kgen/testing";
import { expect, onTestFinished, test, vi } from "vitest";
import type { ManorSpec } from "../gen/farm.example.com/v1/index.js";
import { Clientset } from "../gen/index.js";
import { schemas } from "../gen/schemas.js";
import { addManorController } from "./manor-controller.js";

const eventually = <T>(check: () => Promise<T>) => vi.waitFor(check, { timeout: 30_000, interval: 10 });

async function startOperator(server: FakeServer): Promise<Manager> {
  const manager = new Manager(server.connect(), {
    name: "manor-operator",
    logger: jsonLogger({ level: "silent" }),
  });
  onTestFinished(() => manager.stop());
  addManorController(manager);
  await manager.start();
  return manager;
}

/** A running operator, and a Manor named web that it has seen. */
async function setUp(spec: Partial<ManorSpec> = {}, server = new FakeServer({ schemas, namespace: "prod" })) {
  const manager = await startOperator(server);
  const clientset = new Clientset(server.connect({ fieldManager: "user" }));
  const manors = clientset.farmV1().manors("prod");
  const observed = () =>
    eventually(async () => {
      const manor = await manors.get("web");
      expect(manor.status?.observedGeneration).toBe(manor.metadata.generation);
      return manor;
    });
  await manors.create({ metadata: { name: "web" }, spec: { image: "nginx", ...spec } });
  const [deployments, services] = [
    clientset.appsV1().deployments("prod"),
    clientset.coreV1().services("prod"),
  ];
  return { server, manager, manors, deployments, services, observed, manor: await observed() };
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
  const { manor, manors, deployments } = await setUp({ size: 2 });
  expect(findCondition(manor.status?.conditions, "Available")).toMatchObject({ status: "False" });

  const counts = { replicas: 2, readyReplicas: 2, updatedReplicas: 2, availableReplicas: 2 };
  await deployments.applyStatus({ metadata: { name: "web" }, status: { observedGeneration: 1, ...counts } });
  await eventually(async () => {
    const { status } = await manors.get("web");
    expect(findCondition(status?.conditions, "Available")).toMatchObject({
      status: "True",
      observedGeneration: 1,
    });
  });
  expect((await manors.getScale("web")).status).toEqual({
    replicas: 2,
    selector: expect.stringContaining("app.kubernetes.io/instance=web"),
  });
});

test("what is taken out of the spec is taken out of the children", async () => {
  const { manors, deployments, services, observed } = await setUp({ envs: [{ name: "A", value: "1" }] });
  await manors.patch("web", { merge: { spec: { size: 0, envs: null, ports: [{ port: 81 }] } } });
  await observed();
  const { spec } = await deployments.get("web");
  expect([spec.replicas, spec.template.spec?.containers[0]?.env ?? []]).toEqual([0, []]);
  expect((await services.get("web")).spec.ports).toMatchObject([{ port: 81 }]);
});

test("deleted and edited children are restored, and what others add to them stays", async () => {
  const { deployments, services } = await setUp();
  await services.delete("web");
  await deployments.patch("web", { merge: { metadata: { labels: { team: "a" } }, spec: { replicas: 9 } } });
  await eventually(async () => {
    await services.get("web");
    expect(await deployments.get("web")).toMatchObject({
      metadata: { labels: { team: "a" } },
      spec: { replicas: 1 },
    });
  });
});

test("a refusal is reported on the Manor, and retried", async () => {
  const server = new FakeServer({ schemas, namespace: "prod" });
  const mend = server.fail({
    resource: "services",
    verb: "apply",
    code: 422,
    message: "port taken",
    times: Infinity,
  });
  const { manor, manors } = await setUp({}, server);
  expect(findCondition(manor.status?.conditions, "Reconciled")).toMatchObject({
    status: "False",
    message: expect.stringContaining("port taken"),
  });
  mend();
  await eventually(async () => {
    expect(findCondition((await manors.get("web")).status?.conditions, "Reconciled")?.status).toBe("True");
  });
});

test("a restarted operator writes nothing", async () => {
  const { server, manager } = await setUp();
  await manager.stop();
  server.requests.length = 0;
  const restarted = await startOperator(server);
  await eventually(async () => expect(await restarted.metrics.metrics()).toContain('result="success"} 1'));
  expect(server.requests.filter(({ method }) => method !== "GET")).toEqual([]);
});
