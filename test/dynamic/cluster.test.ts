import { inspect } from "node:util";
import * as kgen from "kgen/runtime";
import { DynamicClient, DynamicInformerFactory, Unstructured } from "kgen/runtime";
import { beforeAll, describe, expect, test } from "vitest";
import { At } from "../../generated-samples/crd/gen/cnat.programming-kubernetes.info/v1alpha1/index.js";
import { eventually, failureOf } from "../rest/mocks.js";
import { createNamespace, describeWithCluster } from "../support/cluster.js";

const MANORS = { group: "farm.example.com", version: "v1", resource: "manors" };
const CONFIG_MAPS = { group: "", version: "v1", resource: "configmaps" };
const SECRETS = { group: "", version: "v1", resource: "secrets" };
const NAMESPACES = { group: "", version: "v1", resource: "namespaces" };

function crd(kind: string, { shortNames = [] as string[], fields = ["size"] } = {}) {
  const plural = `${kind.toLowerCase()}s`;
  const properties = Object.fromEntries(fields.map((field) => [field, { type: "integer" }]));
  const schema = { openAPIV3Schema: { type: "object", properties } };
  return {
    apiVersion: "apiextensions.k8s.io/v1",
    kind: "CustomResourceDefinition",
    metadata: { name: `${plural}.zoo.example.com` },
    spec: {
      group: "zoo.example.com",
      names: { kind, plural, shortNames },
      scope: "Namespaced",
      versions: [{ name: "v1", served: true, storage: true, schema }],
    },
  };
}

const animal = (kind: string, metadata: object) => ({
  apiVersion: "zoo.example.com/v1",
  kind,
  metadata,
  size: 1,
});
const configMap = (name: string) => ({ apiVersion: "v1", kind: "ConfigMap", metadata: { name } });

describeWithCluster(
  "the dynamic client on a real server",
  { crds: "generated-samples/crd/crds" },
  (cluster) => {
    let dynamic: DynamicClient;
    beforeAll(() => {
      dynamic = new DynamicClient(cluster.transport);
    });

    test("resolves at, and round-trips one", async () => {
      const resource = await dynamic.mapper.resolve("at");
      expect(resource).toMatchObject({
        apiVersion: "cnat.programming-kubernetes.info/v1alpha1",
        resource: "ats",
        kind: "At",
      });
      const ats = dynamic.resource(resource, "default");
      const spec = { schedule: "2030-01-01T00:00:00Z", command: "echo hi" };
      await ats.create({ metadata: { name: "soon" }, spec });
      const read = await ats.get("soon");
      Unstructured.set(read, "spec.command", "echo bye");
      await ats.update(read);
      expect(Unstructured.as(await ats.get("soon"), At).spec).toEqual({ ...spec, command: "echo bye" });
    });

    test("refuses an unknown field, unless asked to drop it", async () => {
      const manors = dynamic.resource(MANORS, await createNamespace(cluster.transport));
      const manor = { metadata: { name: "web" }, spec: { image: "nginx", szie: 1 } };
      await expect(manors.create(manor)).rejects.toThrow(/"spec.szie".*fieldValidation: "Ignore"/);
      await manors.create(manor, { fieldValidation: "Ignore" });
      await expect(manors.patch("web", { merge: manor })).rejects.toThrow('"spec.szie"');
    });

    test("a Job or a ReplicationController orphans its pods only when asked to", async () => {
      const namespace = await createNamespace(cluster.transport);
      const containers = [{ name: "main", image: "busybox" }];
      for (const [name, restartPolicy] of [
        ["jobs", "Never"],
        ["rc", "Always"],
      ] as const) {
        const client = dynamic.resource(await dynamic.mapper.resolve(name), namespace);
        const template = { metadata: { labels: { app: "a" } }, spec: { restartPolicy, containers } };
        for (const name of ["a", "b", "c"]) await client.create({ metadata: { name }, spec: { template } });
        await client.delete("a");
        await client.deleteCollection({ fieldSelector: { "metadata.name": "b" } });
        await client.delete("c", { propagationPolicy: "Orphan" });
        expect((await client.list()).items).toMatchObject([
          { metadata: { name: "c", finalizers: ["orphan"] } },
        ]);
      }
    });

    test("no error shows a Secret's values, sent or stored", async () => {
      const namespace = await createNamespace(cluster.transport);
      const secrets = dynamic.resource(SECRETS, namespace);
      const secret = (name: string, stringData: object) => ({
        apiVersion: "v1",
        kind: "Secret",
        metadata: { name },
        stringData,
      });
      const good = secret("good", { password: "open-sesame" });
      const bad = [secret("Bad_Name", { password: "open-sesame" }), secret("pin", { pin: 73115599 })];
      const applying = await failureOf(dynamic.applyAll([good, ...bad], { namespace }));
      expect(applying).toMatchObject({
        failures: bad.map((manifest) => ({ manifest })),
        applied: [{ data: { password: btoa("open-sesame") } }],
      });
      const errors = [applying];
      for (const patch of [
        { merge: { misspelt: true } },
        { merge: { data: { pin: 73115599 } } },
        { merge: { type: 5 } },
        { strategic: { misspelt: true } },
        { strategic: { data: { pin: "not base64" } } },
        { strategic: { data: { $patch: "misspelt", pin: btoa("open-sesame") } } },
        { json: [{ op: "add", path: "/misspelt", value: true }] },
        { json: [{ op: "test", path: "/data/password", value: "" }] },
      ]) {
        errors.push(await failureOf(secrets.patch("good", patch as never)));
      }
      expect(errors[1]?.message).toContain('unknown field "misspelt"');
      const printed = inspect(errors, { depth: Infinity, showHidden: true }) + JSON.stringify(errors);
      expect(printed).not.toMatch(new RegExp(`sesame|73115599|${btoa("open-sesame").slice(0, 12)}`));
    });

    test("a key that an apply leaves out of stringData is removed", async () => {
      const namespace = await createNamespace(cluster.transport);
      const apply = (stringData: object) =>
        dynamic.resource(SECRETS, namespace).apply({ metadata: { name: "keys" }, stringData });
      await apply({ kept: "é", revoked: "b" });
      expect((await apply({ kept: "é" })).data).toEqual({ kept: "w6k=" });
    });

    test("has every verb on a bare group, version and resource", async () => {
      const manors = dynamic.resource(MANORS, await createNamespace(cluster.transport));
      const { metadata } = await manors.list();
      const web = await manors.create({ metadata: { name: "web" }, spec: { image: "nginx" } });
      await manors.updateStatus({ ...web, status: { replicas: 2 } });
      await manors.modify("web", (manor) => Unstructured.set(manor, "spec.image", "caddy"));
      await manors.patch("web", { merge: { metadata: { labels: { tier: "web" } } } });
      await manors.patch("web", { json: [{ op: "replace", path: "/spec/size", value: 4 }] });
      expect((await manors.getScale("web")).spec.replicas).toBe(4);
      await manors.applyScale("web", { spec: { replicas: 5 } }, { force: true });
      await manors.updateScale("web", { spec: { replicas: 6 } });
      await manors.applyStatus({ metadata: { name: "web" }, status: { replicas: 3 } }, { force: true });
      await manors.apply({ metadata: { name: "db" }, spec: { image: "postgres" } });
      expect((await manors.list({ labelSelector: { tier: "web" } })).items).toMatchObject([
        { kind: "Manor", spec: { image: "caddy", size: 6 }, status: { replicas: 3 } },
      ]);
      const seen: string[] = [];
      for await (const manor of manors.listAll({ limit: 1 })) seen.push(manor.metadata.name);
      for await (const { type } of manors.watch({ resourceVersion: metadata.resourceVersion }))
        if (seen.push(type)) break;
      expect(seen).toEqual(["db", "web", "ADDED"]);
      await manors.delete("web");
      await manors.deleteCollection();
      expect(await failureOf(manors.get("db"))).toSatisfy(kgen.isNotFound);
    });

    test("serves built-in kinds, with the kind that their list items lack", async () => {
      expect((await dynamic.resource(NAMESPACES).list()).items[0]).toMatchObject({
        apiVersion: "v1",
        kind: "Namespace",
      });
      const patched = await dynamic
        .resource(NAMESPACES)
        .patch("default", { strategic: { metadata: { labels: { a: "b" } } } });
      expect(patched.metadata.labels?.a).toBe("b");
      const mapped = dynamic.resource(await dynamic.mapper.resolve("ns"), "ignored");
      expect((await mapped.get("default")).kind).toBe("Namespace");
      await expect(dynamic.resource(At).get("soon")).rejects.toThrow("needs a namespace");
    });

    test("reports a resource that does not exist as the server does", async () => {
      for (const missing of [
        { ...MANORS, resource: "cows" },
        { ...MANORS, version: "v9" },
      ]) {
        const error = await failureOf(
          dynamic.resource(missing, "default").create({ metadata: { name: "a" } }),
        );
        expect(error).toSatisfy(kgen.isNotFound);
        expect(error.message).toMatch(/^create \w+\.farm\.example\.com/);
      }
    });

    test("gives a kind's printer columns as a table", async () => {
      const ats = dynamic.resource(At, await createNamespace(cluster.transport));
      expect((await ats.listTable()).rows).toEqual([]);
      await ats.create({
        metadata: { name: "later" },
        spec: { schedule: "2031-01-01T00:00:00Z", command: "true" },
      });
      const { columnDefinitions, rows } = await ats.listTable();
      expect(columnDefinitions.map(({ name }) => name)).toEqual([
        "Name",
        ...At.printerColumns.map(({ name }) => name),
      ]);
      expect(rows).toMatchObject([
        {
          cells: expect.arrayContaining(["later", "2031-01-01T00:00:00Z"]),
          object: { metadata: { name: "later" } },
        },
      ]);
      expect((await ats.getTable("later", { includeObject: "Object" })).rows[0]?.object?.kind).toBe("At");
    });

    test.each([true, false])("runs informers, with streaming lists %s", async (streamingLists) => {
      const namespace = await createNamespace(cluster.transport);
      const configMaps = dynamic.resource(CONFIG_MAPS, namespace);
      await configMaps.create({ metadata: { name: "before" }, data: { a: "b" } });
      await using factory = new DynamicInformerFactory(dynamic, { streamingLists });
      const informer = factory.forResource(CONFIG_MAPS, { namespace });
      const metadata = factory.metadataForResource(CONFIG_MAPS, { namespace });
      const namespaces = factory.forResource(NAMESPACES);
      expect(factory.forResource(await dynamic.mapper.resolve("cm"), { namespace })).toBe(informer);
      await factory.start();
      expect(informer.lister().get(namespace, "before")).toMatchObject({
        kind: "ConfigMap",
        data: { a: "b" },
      });
      expect(metadata.lister().get(namespace, "before")?.kind).toBe("PartialObjectMetadata");
      expect(namespaces.lister().get(namespace)?.kind).toBe("Namespace");
      await configMaps.create({ metadata: { name: "after" } });
      await eventually(() => informer.lister().list()).toHaveLength(2);
      await expect(factory.forResource({ ...MANORS, version: "v9" }).start()).rejects.toSatisfy(
        kgen.isNotFound,
      );
    });

    describe("the mapper", () => {
      test.each([
        ["po", "v1 Pod"],
        ["PODS", "v1 Pod"],
        ["pods.v1.", "v1 Pod"],
        ["Deployment", "apps/v1 Deployment"],
        ["deploy.apps", "apps/v1 Deployment"],
        ["Deployment.v1.apps", "apps/v1 Deployment"],
        ["events", "v1 Event"],
        ["ev.events.k8s.io", "events.k8s.io/v1 Event"],
        ["hpa", "autoscaling/v2 HorizontalPodAutoscaler"],
        ["horizontalpodautoscalers.v1.autoscaling", "autoscaling/v1 HorizontalPodAutoscaler"],
        ["sc.storage", "storage.k8s.io/v1 StorageClass"],
        ["manor.farm.example.com", "farm.example.com/v1 Manor"],
      ])("resolves %s to %s", async (name, expected) => {
        const { apiVersion, kind } = await dynamic.mapper.resolve(name);
        expect(`${apiVersion} ${kind}`).toBe(expected);
      });

      test("lists a category, each resource once", async () => {
        const all = (await dynamic.mapper.resources({ category: "all" })).map(({ resource }) => resource);
        expect(all).toEqual([...new Set(all)]);
        expect(all).toEqual(expect.arrayContaining(["pods", "horizontalpodautoscalers"]));
        expect(all).not.toContain("secrets");
      });

      test("finds a CRD that appears after a miss", async () => {
        expect(await failureOf(dynamic.mapper.resolve("lion"))).toSatisfy(kgen.isNoMatch);
        await cluster.installCrds(crd("Lion"));
        expect((await dynamic.mapper.resolve("lion")).resource).toBe("lions");
      });
    });

    describe("applyAll", () => {
      test("applies CRDs and namespaces first, whatever the order, and again changes nothing", async () => {
        const namespace = { apiVersion: "v1", kind: "Namespace", metadata: { name: "zoo" } };
        const manifests = [
          animal("Zebra", { name: "own", namespace: "default" }),
          null,
          {
            apiVersion: "v1",
            kind: "List",
            items: [animal("Zebra", { name: "defaulted" }), configMap("food")],
          },
          namespace,
          crd("Zebra"),
        ];
        const applied = await dynamic.applyAll(manifests, { namespace: "zoo" });
        expect(applied.map(({ kind, metadata }) => `${kind} ${metadata.namespace ?? "-"}`)).toEqual([
          "Zebra default",
          "Zebra zoo",
          "ConfigMap zoo",
          "Namespace -",
          "CustomResourceDefinition -",
        ]);
        expect((await dynamic.applyAll(manifests, { namespace: "zoo" })).slice(0, 3)).toEqual(
          applied.slice(0, 3),
        );
      });

      test("applies a field that the same call adds to its CRD", async () => {
        const fields = ["size"];
        for (const field of ["a", "b", "c", "d", "e"]) {
          fields.push(field);
          const [otter] = await dynamic.applyAll([
            { ...animal("Otter", { name: "o" }), [field]: 1 },
            crd("Otter", { fields }),
          ]);
          expect(otter?.[field]).toBe(1);
        }
      });

      test("carries on past failures, and reports each", async () => {
        const clash = crd("Tiger", { shortNames: ["lions"] });
        const manifests = [
          crd("Lion"),
          clash,
          animal("Unicorn", { name: "u" }),
          configMap("Bad Name"),
          configMap("good"),
        ];
        await dynamic.applyAll([crd("Lion")], { force: true });
        const error = await failureOf(dynamic.applyAll(manifests));
        if (!kgen.isApplyError(error)) throw error;
        expect(error.applied.map(({ metadata }) => metadata.name)).toEqual(["lions.zoo.example.com", "good"]);
        expect(error.failures.map(({ manifest }) => manifest)).toEqual(manifests.slice(1, 4));
        expect(error.message).toMatch(
          /^3 of 5 manifests failed:\n.*names are refused.*\n.*no kind "Unicorn".*\n.*422 Invalid/,
        );
      });

      test("writes nothing in a dry run, or if a manifest is malformed", async () => {
        expect(await dynamic.applyAll([crd("Ghost"), configMap("ghost")], { dryRun: true })).toHaveLength(2);
        await expect(dynamic.applyAll([configMap("ghost"), { kind: "Pod" }, "text"])).rejects.toThrow(
          "nothing was applied: manifests[1] needs apiVersion and metadata.name; manifests[2] is not an object",
        );
        expect(await failureOf(dynamic.resource(CONFIG_MAPS, "default").get("ghost"))).toSatisfy(
          kgen.isNotFound,
        );
      });
    });

    describe("discovery", () => {
      const sorted = ({ resources }: kgen.DiscoveryResult) =>
        resources
          .map((resource) => ({
            ...resource,
            verbs: resource.verbs.toSorted(),
            subresources: resource.subresources.toSorted(),
          }))
          .sort((a, b) => `${a.apiVersion} ${a.resource}`.localeCompare(`${b.apiVersion} ${b.resource}`));

      test("takes two requests, and agrees with the legacy form", async () => {
        const paths: string[] = [];
        await using transport = await kgen.connect({
          kubeconfig: cluster.kubeconfig,
          onRequest: ({ url }) => paths.push(new URL(url).pathname),
        });
        const aggregated = await new kgen.Discovery(transport).discover();
        expect(paths.toSorted()).toEqual(["/api", "/apis"]);
        const legacy = await new kgen.Discovery(transport, { aggregated: false }).discover();
        expect(paths).toContain("/apis/apps/v1");
        expect(sorted(aggregated)).toEqual(sorted(legacy));
        expect(aggregated.groups[0]).toMatchObject({ name: "", preferredVersion: "v1" });
        expect(aggregated.resources.find(({ kind }) => kind === "Manor")?.subresources.toSorted()).toEqual([
          "scale",
          "status",
        ]);
        expect((await dynamic.discovery.serverVersion()).gitVersion).toMatch(/^v1\.\d+/);
      });

      test("tolerates an aggregated group whose server is missing", async () => {
        const broken = { group: "broken.example.com", version: "v1" };
        const service = { namespace: "default", name: "absent" };
        const spec = { ...broken, service, groupPriorityMinimum: 100, versionPriority: 100 };
        await dynamic.applyAll([
          {
            apiVersion: "apiregistration.k8s.io/v1",
            kind: "APIService",
            metadata: { name: "v1.broken.example.com" },
            spec,
          },
        ]);
        for (const aggregated of [true, false]) {
          const discovery = new kgen.Discovery(cluster.transport, { aggregated });
          await eventually(async () => (await discovery.discover()).failures).toMatchObject([broken]);
          const mapper = new kgen.RESTMapper(discovery);
          expect((await mapper.resolve("deploy")).kind).toBe("Deployment");
          await expect(mapper.resolve("widgets")).rejects.toThrow("broken.example.com/v1 did not answer");
        }
      });
    });
  },
);
