// One test for the clients that Manor gives as a CRD, as Go and as TypeScript.
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { isConflict, isNotFound } from "../../src/runtime/public.js";
import { createNamespace, describeWithCluster } from "../support/cluster.js";
import { compile } from "../support/compile.js";
import { root, sampleCrds, scratch } from "../support/generate.js";

const LANGUAGES = ["crd", "go", "typescript"];

describeWithCluster("Manor", { crds: sampleCrds }, (cluster) => {
  describe.each(LANGUAGES)("from %s", (language) => {
    const connect = async () => {
      const generated = await import(join(root, "generated-samples", language, "gen/index.ts"));
      const namespace = await createNamespace(cluster.transport, language);
      return { ...generated, clientset: new generated.Clientset(cluster.transport), namespace };
    };

    test("is written, scaled, selected, cached and deleted", async () => {
      const { clientset, namespace, InformerFactory } = await connect();
      const manors = clientset.farmV1().manors(namespace);
      const informers = new InformerFactory(clientset, { namespace });
      const lister = informers.farmV1().manors().lister();
      onTestFinished(() => informers.stop());
      await informers.start();

      const ports = [{ port: 80, targetPort: "http" }];
      const web = await manors.create({ metadata: { name: "web" }, spec: { image: "nginx", ports } });
      expect(web.spec).toEqual({ image: "nginx", ports, size: 1 });
      const updated = await manors.update({ ...web, spec: { ...web.spec, expose: "NodePort" } });
      await expect(manors.update(web)).rejects.toSatisfy(isConflict);
      await manors.updateStatus({ ...updated, status: { replicas: 2 } });
      await manors.patch("web", { merge: { spec: { quotaBytes: 1024 } } });
      await manors.apply({ metadata: { name: "web" }, spec: { ports: [{ port: 443 }] } }, { force: true });
      const scale = await manors.getScale("web");
      expect([scale.spec, scale.status]).toEqual([{ replicas: 1 }, { replicas: 2 }]);
      await manors.updateScale("web", { ...scale, spec: { replicas: 6 } });

      await manors.create({ metadata: { name: "db" }, spec: { image: "postgres" } });
      const { items } = await manors.list({ fieldSelector: { "spec.image": "nginx" } });
      const spec = {
        image: "nginx",
        size: 6,
        expose: "NodePort",
        quotaBytes: 1024,
        ports: [...ports, { port: 443 }],
      };
      expect(items).toMatchObject([{ spec, status: { replicas: 2 } }]);
      await expect.poll(() => lister.get(namespace, "web"), { timeout: 60_000 }).toEqual(items[0]);

      await manors.delete("web");
      await expect(manors.get("web")).rejects.toSatisfy(isNotFound);
    });

    test("has a cluster-scoped Barn and an At beside it", async () => {
      const { clientset, namespace } = await connect();
      const barn = await clientset
        .farmV1()
        .barns()
        .create({ metadata: { name: language }, spec: { capacity: 3 } });
      expect(barn).toMatchObject({ kind: "Barn", spec: { capacity: 3 } });
      const ats = clientset.cnatV1alpha1().ats(namespace);
      const at = await ats.create({
        metadata: { name: "once" },
        spec: { schedule: "2030-01-01T00:00:00Z", command: "date" },
      });
      expect((await ats.updateStatus({ ...at, status: { phase: "DONE" } })).status).toEqual({
        phase: "DONE",
      });
    });
  });
});

test("the three Manor clients have the same type", async () => {
  const imports = LANGUAGES.map(
    (language) =>
      `import type * as ${language} from "../../generated-samples/${language}/gen/farm.example.com/v1/index.js";`,
  );
  const pairs = LANGUAGES.flatMap((from) => LANGUAGES.filter((to) => to !== from).map((to) => [from, to]));
  const checks = pairs.flatMap(([from, to]) =>
    ["Manor", "StoredManor", "ManorClient", "BarnClient"].map(
      (name) => `export const ${from}To${to}${name} = (value: ${from}.${name}): ${to}.${name} => value;`,
    ),
  );
  expect(await compile(scratch({ "same.ts": [...imports, ...checks].join("\n") }))).toEqual([]);
});
