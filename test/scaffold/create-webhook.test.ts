import { expect, test } from "vitest";
import { expectToCompileAndPass, format1Project, newProject } from "./support.js";

const ALL = { defaulting: true, validation: true, conversion: true };
const TYPES = "api/farm/v1/manor.types.ts";

test("a project of the first release gets webhooks by a few edits, and kgen changes no file of it", async () => {
  const app = format1Project();
  // Its own fields, and a sample that is older than they are.
  app.edit(
    TYPES,
    "size?: api.Int32;",
    `size?: api.Int32;
    // +kubebuilder:validation:Pattern=^v\\d+\\.\\d+\\.\\d+$
    release: string;
    // +kubebuilder:validation:MinItems=1
    ports: { protocol: "TCP" | "UDP"; "x-since": api.Time; port: Port }[];
    source: { type: "git"; url: string } | { type: "s3"; bucket: string };
    }
    // +kubebuilder:validation:Minimum=1024
    type Port = api.Int32;
    interface Unused {`,
  );
  app.remove("src/controllers/farm/manor.controller.test.ts");
  app.edit("config/samples/farm_v1_manor.yaml", "size: 2", "size: 2\n  gone: true");
  app.createApi({ version: "v2" });
  await app.generate();
  const before = app.snapshot();
  const { code, stderr } = await app.kgen(
    "create webhook --group farm --version v1 --kind Manor --defaulting --validation --conversion",
  );
  expect({ code, stderr }).toEqual({ code: 0, stderr: "" });
  expect(app.snapshot()).toMatchObject(before);

  app.edit("src/main.ts", /^/, 'import { addWebhooks } from "./webhooks/index.js";\n');
  app.edit(
    "src/main.ts",
    "  healthAddress",
    "  webhooks: process.env.WEBHOOK_CERT_PATH ? { certDir: process.env.WEBHOOK_CERT_PATH } : undefined,\n  healthAddress",
  );
  app.edit("src/main.ts", "await manager.run()", "await addWebhooks(manager);\nawait manager.run()");
  const name = `"${app.yaml("config/manager/manager.yaml")[0].metadata.name}/webhook"`;
  app.edit(
    "kgen.config.ts",
    "  rbac: [",
    `  webhook: [{ inputs: ["src"], output: "config/webhook", kustomization: true, service: ${name}, injectCaFrom: ${name} }],\n  rbac: [`,
  );
  app.edit(
    "kgen.config.ts",
    'output: "config/crd"',
    `output: "config/crd", conversionKinds: ["Manor"], conversionService: ${name}, injectCaFrom: ${name}`,
  );
  const env = "env: [{ name: WEBHOOK_CERT_PATH, value: /etc/webhook-cert }]";
  const mounts = "volumeMounts: [{ name: webhook-cert, mountPath: /etc/webhook-cert, readOnly: true }]";
  const volumes = "volumes: [{ name: webhook-cert, secret: { secretName: webhook-cert } }]";
  app.edit("config/manager/manager.yaml", "      containers:\n", `      ${volumes}\n      containers:\n`);
  app.edit(
    "config/manager/manager.yaml",
    "          args:\n",
    `          ${env}\n          ${mounts}\n          args:\n`,
  );
  expect(await app.generate()).toEqual([]);

  const pod = app.yaml("config/manager/manager.yaml")[2].spec.template;
  const [service] = app.yaml("config/webhook/service.yaml");
  expect(pod.metadata.labels).toMatchObject(service.spec.selector);
  expect(pod.spec.volumes[0].secret.secretName).toBe(
    app.yaml("config/webhook/certificate.yaml")[1].spec.secretName,
  );
  expect(pod.spec.containers[0].env[0].value).toBe(pod.spec.containers[0].volumeMounts[0].mountPath);
  const clientConfig = { service: service.metadata };
  expect(app.yaml("config/webhook/manifests.yaml")).toMatchObject([
    { webhooks: [{ clientConfig }] },
    { webhooks: [{ clientConfig }] },
  ]);
  expect(app.yaml("config/crd/farm.example.com_manors.yaml")[0].spec.conversion.webhook).toMatchObject({
    clientConfig,
  });

  // Only a built-in kind that has no client yet asks for a further edit.
  expect(await app.createWebhook({ group: "core", kind: "Pod", defaulting: true })).toMatchObject({
    steps: [],
    errors: "",
  });
  const { steps } = await app.createWebhook({ group: "batch", kind: "CronJob", validation: true });
  expect(steps).toEqual([expect.stringContaining('"batch/v1"')]);
  app.edit("kgen.config.ts", '"core/v1"', '"core/v1", "batch/v1"');
  await app.generate();
  await expectToCompileAndPass(app, "src/webhooks", 9);
});

test("a new project needs no edit, and converts a kind only once it has a converter", async () => {
  const app = newProject();
  for (const kind of ["Manor", "Object"]) {
    for (const version of ["v1", "v2"]) app.createApi({ kind, version, namespaced: kind === "Manor" });
  }
  const before = app.snapshot();
  expect(await app.createWebhook({ kind: "Object", version: "v2", ...ALL })).toMatchObject({
    steps: [],
    errors: "",
  });
  expect(app.snapshot()).toMatchObject(before);

  // A later version joins the hub that the kind has, whichever version is named.
  app.createApi({ kind: "Object", version: "v3" });
  app.edit("api/farm/v3/object.types.ts", "size?", "replicas?");
  const { files, steps } = await app.createWebhook({ kind: "Object", version: "v3", conversion: true });
  expect(app.read(files[0]!)).toContain(".conversion(v2.Object).spoke(v3.Object");
  expect(steps).toEqual([expect.stringContaining("the versions differ: spec.replicas, spec.size")]);
  app.edit(files[0]!, "spec: spoke.spec", "spec: { size: spoke.spec.replicas }");
  app.edit(files[0]!, "spec: hub.spec", "spec: { replicas: hub.spec.size }");

  expect(await app.generate()).toEqual([]);
  expect(app.yaml("config/crd/farm.example.com_objects.yaml")[0].spec.conversion.strategy).toBe("Webhook");
  expect(app.yaml("config/crd/farm.example.com_manors.yaml")[0].spec).not.toHaveProperty("conversion");
  await expectToCompileAndPass(app, "src/webhooks", 6);
});

test.each([
  [{ kind: "Barn", defaulting: true }, "has no Barn in farm/v1\n  fix: run `kgen create api"],
  [{ version: "v2", defaulting: true }, "has no Manor in farm/v2, only in v1"],
  [ALL, "Manor has only one version"],
  [{ group: "apps", kind: "Deployment", conversion: true }, "Kubernetes converts its own kinds"],
  [{ defaulting: true, validation: true }, "manor-v1-validation.webhook.ts: error: already exists"],
])("create webhook %j writes nothing", async (options, cause) => {
  const app = format1Project();
  await app.createWebhook({ validation: true });
  const before = app.snapshot();
  expect((await app.createWebhook(options)).errors).toContain(cause);
  expect(app.snapshot()).toEqual(before);
});

test("create webhook asks which webhook is wanted", async () => {
  expect(await format1Project().kgen("create webhook --group farm --version v1 --kind Manor")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("add --defaulting, --validation or --conversion"),
  });
});

test("a kind that is named like a Windows device gets files that Windows can hold", async () => {
  const app = newProject();
  const files = [
    ...app.createApi({ kind: "Aux" }).files,
    ...(await app.createWebhook({ kind: "Aux", validation: true })).files,
  ];
  expect(files).toHaveLength(9);
  expect(files.filter((file) => /\/aux\./.test(file))).toEqual([]);
});
