import { execFileSync } from "node:child_process";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { type CrdOptions, emitCrds } from "../../src/generator/emit/crd/index.js";
import { checkRules } from "../../src/generator/emit/crd/rules.js";
import { toYaml } from "../../src/generator/emit/crd/yaml.js";
import { Diagnostics, formatDiagnostic } from "../../src/generator/common/diagnostics.js";
import type { Model } from "../../src/generator/sources/model.js";
import jsYaml from "js-yaml";
import { parseYaml } from "../../src/runtime/yaml/load.js";
import { readGoPackages } from "../../src/generator/sources/go/index.js";
import { resolveModel } from "../../src/generator/sources/resolved-model.js";
import { describeWithCluster, kubernetes } from "../support/cluster.js";
import { root, scratch } from "../support/generate.js";
import { apiFile, kind, read, readFiles, readSpec } from "./support.js";

function crdsOf({ model }: { model: Model }, options: Partial<CrdOptions> = {}) {
  const diagnostics = new Diagnostics();
  const files = emitCrds(resolveModel(model), { header: "# header\n", kubernetes, ...options }, diagnostics);
  const crd: any = files[0] && parseYaml(jsYaml as any, files[0].text, "refuse");
  return {
    files,
    crd,
    spec: crd?.spec.versions[0].schema.openAPIV3Schema.properties.spec,
    messages: diagnostics.all.map(formatDiagnostic),
  };
}

function refusalsOf({ model }: { model: Model }, release = kubernetes) {
  const diagnostics = new Diagnostics();
  checkRules(resolveModel(model), { header: "", kubernetes: release }, diagnostics);
  return diagnostics.all.map(formatDiagnostic);
}

const purpose = "crds";

test("a file is named as controller-gen names it, and starts with the header", async () => {
  const { files } = crdsOf(await read(kind("Policy"), { purpose }));
  expect(files).toEqual([
    { path: "test.example.com_policies.yaml", text: expect.stringMatching(/^# header\n---\napiVersion: /) },
  ]);
});

test.for([
  ["1.38", 'rule="self.includes(1)"', undefined],
  [
    "1.37",
    'rule="self.includes(1)"',
    "the rule \"self.includes(1)\" on spec.F of Thing v1: compilation failed: undeclared reference to 'includes', which a new rule may use from Kubernetes 1.38",
  ],
  ["1.35", 'rule="self.sort() == self"', undefined],
  ["1.34", 'rule="self.sort() == self"', "undeclared reference to 'sort'"],
  ["1.38", 'rule="self.size() >"', "syntax error"],
  ["1.38", 'rule="self[0].n > 1"', "has no field 'n'"],
  ["1.38", 'rule="true",messageExpression="self.size()"', 'the messageExpression "self.size()"'],
  ["1.38", 'message="no rule",rule=""', "the rule is empty"],
] as const)(
  "on %s, a rule that the server would refuse is an error at its marker: %s",
  async ([release, rule, cause]) => {
    const read = await readSpec(`// +kubebuilder:validation:XValidation:${rule}\nF []int32`, "", { purpose });
    const messages = refusalsOf(read, release);
    expect(messages).toEqual(cause === undefined ? [] : [expect.stringContaining(cause)]);
    for (const message of messages)
      expect(message).toMatch(/^api.v1.types.go:6(:\d+)?: error: Kubernetes 1\.\d+ refuses/);
  },
);

test("a rule about oldSelf needs a list with keys", async () => {
  const item = '// +kubebuilder:validation:XValidation:rule="self == oldSelf"\ntype Item string';
  expect(refusalsOf(await readSpec("F []Item", item, { purpose }))).toEqual([
    expect.stringContaining("on spec.F[] of Thing v1: oldSelf cannot be used inside a list"),
  ]);
});

test("a field's rules hold beside its type's", async () => {
  const rules = (n: number) =>
    `// +kubebuilder:validation:MaxLength=${n}\n// +kubebuilder:validation:XValidation:rule="${n}"\n`;
  const { spec } = crdsOf(
    await readSpec(`${rules(1)}F Name`, `// Described.\n${rules(2)}type Name string`, { purpose }),
  );
  expect(spec.properties.F).toEqual({
    type: "string",
    description: "Described.",
    allOf: [{ maxLength: 2 }, { maxLength: 1 }],
    "x-kubernetes-validations": [{ rule: "1" }, { rule: "2" }],
  });
});

test("a type that contains itself is an error that names the way out", async () => {
  const { messages } = crdsOf(await readSpec("Next *Spec", "", { purpose }));
  expect(messages).toEqual([expect.stringMatching(/error: Spec contains itself[^]*Schemaless/)]);
});

test("nested metadata and long descriptions follow the options", async () => {
  const result = await readSpec("// One. Two three.\nMeta metav1.ObjectMeta", "", { purpose });
  expect(crdsOf(result, { embeddedObjectMeta: false }).spec.properties.Meta).toEqual({
    type: "object",
    description: "One. Two three.",
  });
  expect(crdsOf(result, { maxDescriptionLength: 9 }).spec.properties.Meta).toMatchObject({
    description: "One.",
    properties: { labels: { type: "object" } },
  });
});

test("a kind in client-gen's style gets the CRD that its client expects", async () => {
  const { crd } = crdsOf(
    await read(`// +genclient\n// +genclient:nonNamespaced\n${kind("Index", "Status string")}`, { purpose }),
  );
  expect(crd.spec).toMatchObject({
    scope: "Cluster",
    names: { plural: "indexes" },
    versions: [{ subresources: { status: {} } }],
  });
});

test("what the server would refuse is an error", async () => {
  const versions = { "api/v1/a.go": apiFile(kind("A")), "api/v2/a.go": apiFile(kind("A"), "", "v2") };
  expect(crdsOf(await readFiles(versions, { purpose })).messages).toEqual([
    expect.stringContaining("+kubebuilder:storageversion"),
  ]);
  const dotless = { "api/v1/a.go": apiFile(kind("A")).replace("test.example.com", "test") };
  expect(crdsOf(await readFiles(dotless, { purpose })).messages).toEqual([
    expect.stringContaining("a lower-case domain with a dot"),
  ]);
});

test("a large integer keeps its digits", () => {
  expect(toYaml({ default: 9007199254740993n })).toBe("default: 9007199254740993\n");
});

describeWithCluster("on a real server", {}, (cluster) => {
  const kubectl = (...args: string[]) =>
    execFileSync(cluster.binaries.kubectl!, ["--kubeconfig", cluster.kubeconfig, ...args], {
      encoding: "utf8",
    });

  test("the CRDs of every marker are accepted, even with no module cache", async () => {
    const diagnostics = new Diagnostics();
    const options = {
      cwd: join(root, "test/oracle"),
      purpose,
      allowUnresolved: true,
      allowIgnoredMarkers: true,
      environment: { GOMODCACHE: scratch() },
    } as const;
    const { files } = crdsOf(
      await readGoPackages(["fixtures/same/...", "fixtures/different/..."], options, diagnostics),
    );
    expect(diagnostics.hasErrors).toBe(false);
    const folder = scratch(Object.fromEntries(files.map(({ path, text }) => [path, text])));
    const created = kubectl("create", "--dry-run=server", "-o", "name", "-f", folder);
    expect(created.trim().split("\n")).toHaveLength(14);
  });

  test("the bounds of int64 refuse no value, and listed values stay as they were typed", async () => {
    const fields = `// +kubebuilder:validation:Minimum=-9223372036854775808
      // +kubebuilder:validation:Maximum=9223372036854775807
      Grains int64 ´json:"grains"´
      // +kubebuilder:validation:Enum=1.10;1.20
      // +kubebuilder:default=1.10
      Release string ´json:"release,omitempty"´`;
    const { files } = crdsOf(await readSpec(fields, "", { purpose }));
    await cluster.installCrds(scratch({ "crd.yaml": files[0]!.text }));
    const thing = {
      apiVersion: "test.example.com/v1",
      kind: "Thing",
      metadata: { name: "a" },
      spec: { grains: 5 },
    };
    const path = "/apis/test.example.com/v1/namespaces/default/things";
    const { body } = await cluster.transport.request({ method: "POST", path, body: thing });
    expect(body).toMatchObject({ spec: { grains: 5, release: "1.10" } });
  });

  test("kubectl reads every string back as it was", () => {
    const pieces =
      "y N on Off ~ null 0 1 9 _ . e + - : x o b = << # ' \" \\ \n \t \r \u0085 \u2028 \uFEFF é 😀 --- ... inf nan 2001-01-01 * & ! % @ | > [ {".split(
        " ",
      );
    const strings = fc.sample(fc.string({ unit: fc.constantFrom(" ", ...pieces), maxLength: 4 }), {
      seed: 1,
      numRuns: 5000,
    });
    const data = Object.fromEntries(strings.map((text, index) => [`k${index}`, text]));
    const folder = scratch({
      "a.yaml": toYaml({ apiVersion: "v1", kind: "ConfigMap", metadata: { name: "a" }, data }),
    });
    expect(JSON.parse(kubectl("create", "--dry-run=server", "-o", "json", "-f", folder)).data).toEqual(data);
  });
});
