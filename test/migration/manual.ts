// The steps of docs/versions.md, in a scaffolded project.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { load } from "js-yaml";
import { expect, onTestFinished, vi } from "vitest";
import { migrateStorage, type Webhooks } from "../../src/controller/public.js";
import { clientFor, connect } from "../../src/runtime/public.js";
import type { TestCluster } from "../../src/testing/index.js";
import { newProject } from "../scaffold/support.js";
import { root } from "../support/paths.js";

const [V1, V2] = ["api/farm/v1/manor.types.ts", "api/farm/v2/manor.types.ts"];
const CONVERTER = "src/webhooks/farm/manor-v2-conversion.webhook.ts";
const [RESOURCE, STORAGE] = ["// +kubebuilder:resource:", "// +kubebuilder:storageversion\n"];

/** A transport with just the permissions that the manual lists. */
async function connectAsMigrator(cluster: TestCluster) {
  const role: any = load(
    /```yaml\n([^]*?)```/.exec(readFileSync(join(root, "docs/versions.md"), "utf8"))![1]!,
  );
  const { name } = role.metadata;
  const binding = {
    metadata: { name },
    roleRef: { kind: "ClusterRole", name },
    subjects: [{ kind: "User", name }],
  };
  for (const [plural, body] of Object.entries({ clusterroles: role, clusterrolebindings: binding }))
    await cluster.transport.request({
      method: "POST",
      path: `/apis/rbac.authorization.k8s.io/v1/${plural}`,
      body,
    });
  const transport = await connect({ kubeconfig: cluster.kubeconfigFor({ name }), onWarning() {} });
  onTestFinished(() => transport.close());
  return transport;
}

export async function followManual(cluster: TestCluster, webhooks: Webhooks) {
  const migrator = await connectAsMigrator(cluster);
  const app = newProject();
  const mark = (file: string, marker: string) => app.edit(file, RESOURCE, marker + RESOURCE);
  const deploy = async () => {
    await app.generate();
    await cluster.installCrds(app.path("config/crd"));
  };
  const kindOf = async (version: string) =>
    (await import(app.path(`src/gen/farm.example.com/${version}/index.ts`))).Manor;
  const [ann, metadata] = [{ fieldManager: "ann" }, { name: "web" }];
  const status = {
    conditions: [
      {
        type: "Ready",
        status: "True",
        reason: "Done",
        message: "",
        lastTransitionTime: "2020-01-01T00:00:00Z",
      },
    ],
  };

  app.createApi();
  await deploy();
  const v1: any = clientFor(cluster.transport, await kindOf("v1"), "default");
  await v1.apply({ metadata: { ...metadata, labels: { tier: "web" } }, spec: { size: 2 } }, ann);
  await v1.applyStatus({ metadata, status }, { fieldManager: "operator" });

  // 1. Add v2.
  app.createApi({ version: "v2" });
  await app.createWebhook({ conversion: true });
  app.edit(V2, "size?", "replicas?");
  app.edit(CONVERTER, "spoke.spec", "{ size: spoke.spec.replicas }");
  app.edit(CONVERTER, "hub.spec", "{ replicas: hub.spec.size }");
  await deploy();
  (await import(app.path(CONVERTER))).addWebhook(webhooks);
  const Manor = await kindOf("v2");
  const v2: any = clientFor(cluster.transport, Manor, "default");

  // 2. Store v2.
  app.edit(V1, STORAGE, "");
  mark(V2, STORAGE);
  await deploy();

  // 3. Move every client to v2.
  mark(V1, "// +kubebuilder:deprecatedversion\n");
  await deploy();

  // 4. Migrate.
  expect(await migrateStorage(migrator, Manor, { settleMs: 1000 })).toMatchObject({
    storageVersion: "v2",
    migrated: 1,
  });
  await v1.apply({ metadata: { name: "straggler" }, spec: { size: 3 } }, ann);

  // 5. Stop serving v1.
  mark(V1, "// +kubebuilder:unservedversion\n");
  await deploy();
  await vi.waitFor(() => expect(v1.get("web")).rejects.toThrow("404"), { timeout: 60_000 });
  await migrateStorage(migrator, Manor);

  // 6. Remove v1.
  const removed = [
    "api/farm/v1",
    "config/samples/farm_v1_manor.yaml",
    CONVERTER,
    CONVERTER.replace(".ts", ".test.ts"),
  ];
  for (const path of removed) app.remove(path);
  await deploy();
  const [{ spec }] = app.yaml("config/crd/farm.example.com_manors.yaml");
  expect([spec.versions.map(({ name }) => name), spec.conversion]).toEqual([["v2"], undefined]);

  const { items } = await v2.list();
  expect(JSON.stringify(items)).not.toContain("farm.example.com/v1");
  expect(items).toMatchObject([
    { spec: { replicas: 3 } },
    { metadata: { generation: 1 }, spec: { replicas: 2 }, status },
  ]);
  for (const name of ["web", "straggler"])
    await expect(v2.apply({ metadata: { name }, spec: { replicas: 9 } })).rejects.toThrow(
      'conflict with "ann"',
    );
  const applied = await v2.apply({ metadata, spec: { replicas: 4 } }, ann);
  expect([applied.spec, applied.metadata.labels]).toEqual([{ replicas: 4 }, undefined]);
  const emptied = await v2.applyStatus(
    { metadata, status: { observedGeneration: 2 } },
    { fieldManager: "operator" },
  );
  expect(emptied.status).toEqual({ observedGeneration: 2 });
}
