import { expect, test } from "vitest";
import { errorsOf } from "../build/project.js";
import { describeWithCluster } from "../support/cluster.js";
import { kubectl, operator } from "./support.js";

const USUAL = {
  name: "vmanor.farm.example.com",
  mutating: "false",
  path: "/validate",
  groups: "farm.example.com",
  versions: "v1",
  resources: "manors",
  verbs: "create;update",
  failurePolicy: "fail",
  sideEffects: "None",
  admissionReviewVersions: "v1",
};

function marker(changes: Record<string, string | undefined> = {}): string {
  const entries = Object.entries({ ...USUAL, ...changes }).filter(([, value]) => value !== undefined);
  return `// +kubebuilder:webhook:${entries.map((entry) => entry.join("=")).join(",")}\n`;
}

const target = (more = {}) => ({ config: { webhook: [{ inputs: ["src"], output: "out", ...more }] } });

const VERSIONS = Object.fromEntries(
  ["v1", "v2"].map((version) => [
    `api/${version}/types.ts`,
    `// +groupName=farm.example.com\n\n// +genclient\n${version === "v1" ? "// +kubebuilder:storageversion\n" : ""}` +
      `export interface Manor { spec: { ${version}: string } }\n` +
      (version === "v1" ? "// +genclient\nexport interface Barn { spec: object }\n" : ""),
  ]),
);

describeWithCluster("a real server", {}, (cluster) => {
  test("takes what the commands write, by folder and by kustomization", async () => {
    const app = operator({
      ...VERSIONS,
      "src/a.ts": marker({ patch: '`{"objectSelector":{"matchLabels":{"on":"1"}}}`', timeoutSeconds: "3" }),
      "src/b.go": `package b\n${marker({ mutating: "true", serviceName: "other", reinvocationPolicy: "IfNeeded" })}`,
      "hooks/namespace.yaml": "apiVersion: v1\nkind: Namespace\nmetadata: { name: farm }\n",
    });
    const common = "--inject-ca-from farm/cert --kustomization";
    const quiet = { code: 0, stderr: "" };
    expect(
      await app.kgen(`webhook src -o hooks --service farm/hook:9443 --configuration-name farm ${common}`),
    ).toMatchObject(quiet);
    expect(await app.kgen(`crd api/... -o crd --conversion-service farm/hook ${common}`)).toMatchObject(
      quiet,
    );

    const apply = async (source) => {
      const { stdout, stderr } = await kubectl(
        cluster,
        app.cwd,
        `apply --dry-run=server --validate=strict -o json ${source}`,
      );
      expect(stderr).toBe("");
      return Object.fromEntries(
        JSON.parse(stdout).items.map((item) => [item.spec?.names?.kind ?? item.kind, item]),
      );
    };
    const annotations = { "cert-manager.io/inject-ca-from": "farm/cert" };
    const service = { namespace: "farm", name: "hook" };
    for (const flag of ["-f", "-k"]) {
      expect(await apply(`${flag} hooks`)).toMatchObject({
        Namespace: {},
        MutatingWebhookConfiguration: {
          metadata: { name: "farm", annotations },
          webhooks: [
            { clientConfig: { service: { ...service, name: "other" } }, reinvocationPolicy: "IfNeeded" },
          ],
        },
        ValidatingWebhookConfiguration: {
          webhooks: [
            {
              clientConfig: { service: { ...service, port: 9443 } },
              objectSelector: { matchLabels: { on: "1" } },
            },
          ],
        },
      });
    }
    const { Manor, Barn } = await apply("-k crd");
    expect(Manor).toMatchObject({
      metadata: { annotations },
      spec: {
        conversion: {
          strategy: "Webhook",
          webhook: { clientConfig: { service: { ...service, path: "/convert" } } },
        },
      },
    });
    expect(Barn.spec.conversion).toEqual({ strategy: "None" });
    expect(Barn.metadata.annotations).not.toMatchObject(annotations);
  });
});

test.each([
  [{ name: undefined }, "name is missing"],
  [{ sideEffects: undefined }, "sideEffects is missing"],
  [{ groups: undefined }, "groups is missing"],
  [{ name: "manor.io" }, "three or more parts"],
  [{ verb: "create" }, "did you mean verbs?"],
  [{ verbs: "create;patch" }, "did you mean UPDATE?"],
  [{ verbs: "create;*" }, "must stand alone"],
  [{ sideEffects: "Some" }, "sideEffects takes None, NoneOnDryRun"],
  [{ timeoutSeconds: "31" }, "from 1 to 30"],
  [{ reinvocationPolicy: "Never" }, "for mutating webhooks only"],
  [{ admissionReviewVersions: "v2" }, "must include v1"],
  [{ path: "validate" }, "path must start with a slash"],
  [{ path: "/Validate_It" }, "hold only a-z"],
  [{ url: "https://example.com" }, "exactly one of path and url"],
  [{ path: undefined, url: "http://example.com" }, "must start with https://"],
  [{ patch: "`{`" }, "expected JSON"],
  [
    { patch: '`{"namespaceSelector":{"matchLabel":{}}}`' },
    "patch.namespaceSelector has no field matchLabel; did you mean matchLabels?",
  ],
  [
    { patch: '`{"objectSelector":{"matchLabels":{"a":1}}}`' },
    "patch.objectSelector.matchLabels.a must be of type string",
  ],
])("a marker with %j is refused, with its line", async (changes, cause) => {
  const app = operator({ "src/a.ts": `\n${marker(changes)}` });
  const errors = await errorsOf(app.run(target()));
  expect(errors).toEqual([expect.stringMatching(/^src\/a\.ts:2: error: \+kubebuilder:webhook: /)]);
  expect(errors[0]).toContain(cause);
});

test.each([
  [
    marker() + marker(),
    "the validating webhook vmanor.farm.example.com is declared twice, also at src/a.ts:1",
  ],
  [marker().replace("kubebuilder", "kubebuidler"), "did you mean +kubebuilder:webhook?"],
  [marker().replace("+", "+ "), "did you mean +kubebuilder:webhook?"],
  [marker().replace("webhook", "webhok"), "did you mean +kubebuilder:webhook?"],
  ["// +kubebuilder:webhookconfiguration:name=a\n", "mutating is missing"],
])("%s is refused", async (text, cause) => {
  expect(await errorsOf(operator({ "src/a.ts": text }).run(target()))).toEqual([
    expect.stringContaining(cause),
  ]);
});

test("kgen rbac passes over a webhook's marker, whichever argument comes first", async () => {
  const hook = marker({ verbs: undefined }).replace("webhook:", "webhook:verbs=create,");
  const app = operator({ "src/a.ts": `${hook}// +kubebuilder:rbac:groups=core,resources=pods,verbs=get\n` });
  expect(await app.generate({ config: { rbac: [{ inputs: ["src"], output: "out" }] } })).toEqual([]);
});

test("the configurations go when the last marker does, and the kustomization follows", async () => {
  const app = operator({ "src/a.ts": marker().replace("\n", "\r\n"), "out/service.yml": "{}" });
  await app.generate(target({ kustomization: true, inputs: ["src", "src/a.ts"] }));
  expect(app.yaml("out/Kustomization")[0].resources).toEqual(["manifests.yaml", "service.yml"]);
  app.write({ "src/a.ts": "" });
  expect(await app.generate(target({ kustomization: true }))).toEqual([]);
  expect(app.yaml("out/Kustomization")[0].resources).toEqual(["service.yml"]);
  expect(await errorsOf(app.run(target()))).toEqual([
    expect.stringContaining("found no +kubebuilder:webhook marker"),
  ]);
  expect(Object.keys(app.snapshot("out"))).toEqual(["Kustomization", "service.yml"]);

  app.write({ "out/kustomization.yaml": "{}" });
  expect(await errorsOf(app.run(target({ kustomization: true })))).toEqual([
    expect.stringContaining("out/kustomization.yaml: error: kustomize takes one kustomization in a folder"),
  ]);
});

test.each([
  [{ conversionKinds: ["Manor"] }, "only with a conversion webhook"],
  [
    { conversionService: "a/b", conversionKinds: ["Mansion"] },
    "Mansion (conversionKinds in a config) matches no kind",
  ],
  [{ conversionService: "webhook" }, "a namespace, a name and perhaps a port"],
])("a crd target with %j is refused", async (keys, cause) => {
  const run = operator(VERSIONS).run({ config: { crd: [{ inputs: ["api/..."], output: "out", ...keys }] } });
  expect(await errorsOf(run)).toEqual([expect.stringContaining(cause)]);
});
