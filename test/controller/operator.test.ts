import { join } from "node:path";
import { addFinalizer, isControlledBy, removeFinalizer } from "kgen/controller";
import { isInvalid, isNotFound } from "kgen/runtime";
import { afterEach, beforeAll, describe, expect, test } from "vitest";
import { Clientset } from "../../generated-samples/operator/gen/index.js";
import { installManorOperator, kubectl as runKubectl, SAMPLE } from "../support/operator.js";
import type { Replica } from "../support/replica.js";
import { createNamespace, describeWithCluster } from "../support/cluster.js";
import { checkApplied } from "./applied.js";
import { describeIdle } from "./idle.js";
import { describeReconciling } from "./reconciling.js";
import { eventually as soon } from "./harness.js";

const eventually = <T>(check: () => Promise<T>) => soon(check, 100);
const controllerManager = ["garbage-collector-controller", "deployment-controller", "replicaset-controller"];

describeWithCluster(
  "on a real server",
  { crds: join(SAMPLE, "config/crd"), controllerManager },
  (cluster) => {
    const kubectl = (line: string, ...more: string[]) => runKubectl(cluster, ...line.split(" "), ...more);
    const clients = (namespace = "default") => {
      const clientset = new Clientset(cluster.transport);
      return {
        manors: clientset.farmV1().manors(namespace),
        deployments: clientset.appsV1().deployments(namespace),
        services: clientset.coreV1().services(namespace),
      };
    };
    const createManor = (name: string, namespace?: string) =>
      clients(namespace).manors.create({ metadata: { name }, spec: { image: "nginx" } });

    describe("the Manor operator, under its generated roles", () => {
      const replicas: Replica[] = [];
      let start: (...flags: string[]) => Promise<Replica>;
      beforeAll(async () => {
        const startReplica = await installManorOperator(cluster);
        start = async (...flags) => replicas[replicas.push(await startReplica(...flags)) - 1]!;
      });
      afterEach(() => Promise.all(replicas.splice(0).map((replica) => replica.end("SIGKILL"))));

      test("follows a Manor through kubectl's apply, scale, edits and delete", async () => {
        const operator = await start();
        const { manors, deployments, services } = clients();
        const sized = (size: number) =>
          eventually(async () => {
            const { metadata, status } = await manors.get("web");
            expect(status).toMatchObject({ replicas: size, observedGeneration: metadata.generation });
            expect((await deployments.get("web")).spec.replicas).toBe(size);
          });

        await kubectl("apply -f", join(SAMPLE, "config/samples"));
        await sized(2);
        const [manor, deployment, service] = [
          await manors.get("web"),
          await deployments.get("web"),
          await services.get("web"),
        ];
        expect([isControlledBy(deployment, manor), isControlledBy(service, manor)]).toEqual([true, true]);
        expect(deployment.spec.template.spec?.containers).toMatchObject([
          { image: "nginx:1.27", env: manor.spec.envs, resources: manor.spec.resources },
        ]);
        expect(service.spec.ports).toMatchObject([{ port: 8080, targetPort: 80 }]);
        await eventually(async () =>
          expect(await kubectl("describe manor web")).toMatch(/Normal +Applied .*manor-operator/),
        );

        await kubectl("scale manor web --replicas=3");
        await sized(3);
        const { status: scale } = await manors.getScale("web");
        expect((await kubectl(`get pods -o name -l ${scale.selector}`)).split("\n")).toHaveLength(3);

        const template = (await deployments.get("web")).spec.template;
        for (const damage of [
          "set image deployment/web app=other",
          "scale deployment web --replicas=0",
          'patch service web -p {"spec":{"selector":{"extra":"key"}}}',
          'patch service web --type=json -p [{"op":"replace","path":"/spec/ports/0/port","value":1}]',
          "delete deployment/web service/web --wait=false",
        ]) {
          await kubectl(damage);
          await eventually(async () => {
            expect((await deployments.get("web")).spec, damage).toMatchObject({ replicas: 3, template });
            const { selector, ports } = (await services.get("web")).spec;
            expect([selector, ports], damage).toEqual([service.spec.selector, service.spec.ports]);
          });
        }

        await kubectl("delete manor web");
        for (const children of [deployments, services]) {
          await eventually(() => expect(children.get("web")).rejects.toSatisfy(isNotFound));
        }
        expect(await operator.end("SIGTERM")).toBe(0);
        expect(operator.complaints).toEqual([]);
      });

      test("of two replicas one reconciles, and the other takes over after a kill -9", async () => {
        const flags = ["--leader-elect", "--lease-seconds=8"];
        const leader = await start(...flags);
        await eventually(async () => expect(await leader.isLeader()).toBe(true));
        const standby = await start(...flags);
        await createManor("before");
        await eventually(() => clients().services.get("before"));
        await eventually(async () => expect(await leader.reconciles()).toBeGreaterThan(0));
        expect([await standby.isLeader(), await standby.reconciles()]).toEqual([false, 0]);

        await leader.end("SIGKILL");
        await createManor("after");
        await eventually(() => clients().services.get("after"));
        expect(await standby.isLeader()).toBe(true);
        expect(await standby.end("SIGTERM")).toBe(0);
        const lease = JSON.parse(await kubectl("get lease manor-operator -n farm-system -o json"));
        expect(lease.spec).toMatchObject({ holderIdentity: "", leaseTransitions: 1 });
      });

      test("rides out a restart of the server, as the leader", async () => {
        // Long enough for a restart on a busy machine.
        const operator = await start("--leader-elect", "--lease-seconds=150");
        await createManor("survivor");
        await eventually(() => clients().services.get("survivor"));
        await cluster.restartApiServer();
        await eventually(() => clients().manors.patch("survivor", { merge: { spec: { size: 4 } } }));
        await eventually(async () =>
          expect((await clients().deployments.get("survivor")).spec.replicas).toBe(4),
        );
        expect([await operator.isLeader(), await operator.get("/readyz")]).toEqual([true, "ok"]);
      }, 300_000);
    });

    describe("finalizers", () => {
      test("their edits revert none of 20 concurrent spec edits, and lose none of each other", async () => {
        const namespace = await createNamespace(cluster.transport);
        const { manors } = clients(namespace);
        const stale = await manors.create({ metadata: { name: "a" }, spec: { image: "x", envs: [] } });
        const names = Array.from({ length: 20 }, (_, index) => `example.com/f${index}`);
        const editSpec = (name: string) =>
          manors.patch("a", { json: [{ op: "add", path: "/spec/envs/-", value: { name } }] });

        await Promise.all(
          names.flatMap((name, index) => [editSpec(`A${index}`), addFinalizer(manors, stale, name)]),
        );
        const held = await manors.get("a");
        expect([held.spec.envs?.length, held.metadata.finalizers?.toSorted()]).toEqual([
          20,
          names.toSorted(),
        ]);

        await Promise.all(
          names.flatMap((name, index) => [editSpec(`B${index}`), removeFinalizer(manors, held, name)]),
        );
        const { spec, metadata } = await manors.get("a");
        expect([spec.envs?.length, metadata.generation, metadata.finalizers ?? []]).toEqual([40, 41, []]);
        expect(await addFinalizer(manors, await manors.get("a"), "example.com/again")).toBeDefined();
      });

      test("come off by way of a copy from before they were added", async () => {
        const namespace = await createNamespace(cluster.transport);
        const { manors } = clients(namespace);
        const stale = await createManor("a", namespace);
        await addFinalizer(manors, stale, "example.com/one");
        await removeFinalizer(manors, stale, "example.com/one");
        expect((await manors.get("a")).metadata.finalizers ?? []).toEqual([]);
      });

      test("stay off an object that is being deleted, is gone, or only has the same name", async () => {
        const namespace = await createNamespace(cluster.transport);
        const { manors } = clients(namespace);
        const first = await createManor("a", namespace);
        await expect(addFinalizer(manors, first, "not a name")).rejects.toSatisfy(isInvalid);
        const held = await addFinalizer(manors, first, "example.com/one");
        await manors.delete("a");
        expect(await addFinalizer(manors, held!, "example.com/late")).toBeUndefined();
        await removeFinalizer(manors, held!, "example.com/one");
        await removeFinalizer(manors, held!, "example.com/one");
        await createManor("a", namespace);
        expect(await addFinalizer(manors, first, "example.com/one")).toBeUndefined();
        expect((await manors.get("a")).metadata.finalizers).toBeUndefined();
      });
    });

    describeReconciling(() => cluster.transport);
    describeIdle(() => cluster.transport);

    test("an apply is skipped only where the server would change nothing", async () => {
      await checkApplied(clients(await createNamespace(cluster.transport)).deployments);
    });
  },
);
