import { describe, expect, test } from "vitest";
import { farm, shed, sheds } from "./project.js";

const RUN = "validate deploy --schemas crds";
const configMap = (data: string) =>
  `apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: c\ndata:\n  ${data}\n`;

describe.concurrent("kgen validate", () => {
  test("passes valid custom and built-in objects", async () => {
    const app = farm({
      "deploy/a.yaml": `${shed("a")}---\n# nothing\n---\n${configMap("a: b")}`,
      "deploy/kustomization.yaml": "resources: [a.yaml]\n",
    });
    expect(await app.kgen(RUN)).toEqual({ code: 0, stdout: "2 valid, 1 skipped\n", stderr: "" });
    expect(await app.kgen(`${RUN} -q`)).toEqual({ code: 0, stdout: "", stderr: "" });
  });

  test("gives every fault its file, line and column", async () => {
    const app = farm({
      "deploy/a.yaml": `${shed("a")}---\n${shed("web", ["size: 12"])}`,
      "deploy/b.yaml": shed("b", ["doors:", "  - width: 1", "  - width: 0", "tools: { a.b: x }", "szie: 1"]),
      "deploy/c.json": `{"apiVersion": "v1", "kind": "List", "items": [\n  {"apiVersion": "v1", "kind": "ConfigMap",\n   "metadata": {"name": "c"}, "data": {"port": 80}}]}`,
    });
    const { code, stdout, stderr } = await app.kgen(RUN);
    expect({ code, stdout }).toEqual({ code: 1, stdout: "1 valid, 3 invalid\n" });
    expect(stderr).toContain(
      "deploy/a.yaml:13:3: error: Shed/web spec.size: Invalid value: 12: at most 10 without a quota\n",
    );
    expect(stderr.match(/^deploy\/[bc]\S+ error: \S+ \S+/gm)).toEqual([
      "deploy/b.yaml:5:1: error: Shed/b spec.size:",
      "deploy/b.yaml:8:7: error: Shed/b spec.doors[1].width:",
      "deploy/b.yaml:9:12: error: Shed/b spec.tools.a.b:",
      "deploy/b.yaml:10:3: error: Shed/b spec.szie:",
      expect.stringMatching(/^deploy\/c.json:3:40: error: ConfigMap\/c data.port/),
    ]);
  });

  test("--json has the object, the path and the reason", async () => {
    const app = farm({ "deploy/a.yaml": shed("web", ["size: 12"], "prod") });
    const { code, stdout, stderr } = await app.kgen(`${RUN} --json`);
    expect({ code, stderr }).toEqual({ code: 1, stderr: "" });
    expect(JSON.parse(stdout)).toEqual({
      ok: false,
      summary: { valid: 0, schemaOnly: 0, invalid: 1, skipped: 0, updates: 0 },
      diagnostics: [
        {
          severity: "error",
          location: { file: "deploy/a.yaml", line: 6, column: 3 },
          message: "Shed/web spec.size: Invalid value: 12: at most 10 without a quota",
          object: { apiVersion: "farm.example.com/v1", kind: "Shed", namespace: "prod", name: "web" },
          path: "spec.size",
          reason: "FieldValueInvalid",
        },
      ],
    });
  });

  test("reads standard input, globs, and files as Windows saves them", async () => {
    const faulty = shed("a", ["size: 12"]);
    const app = farm({ "deploy/a.yaml": Buffer.from(`\uFEFF${faulty.replaceAll("\n", "\r\n")}`, "utf16le") });
    const { stderr } = await app.kgen("validate - deploy/*.yaml deploy -s crds", { input: faulty });
    expect(stderr.match(/^\S+/gm)).toEqual(["<stdin>:6:3:", "deploy/a.yaml:6:3:"]);
  });

  test("sees the exact digits of a large integer", async () => {
    const serial = (digits: string) => shed("a", ["size: 1", `serial: ${digits}`]);
    const app = farm({
      "deploy/odd.yaml": serial("9223372036854775807"),
      "deploy/even.yaml": serial("9007199254740994"),
      "deploy/odd.json": `{"apiVersion":"farm.example.com/v1","kind":"Shed","metadata":{"name":"a"},"spec":{"size":1,"serial":9007199254740993}}`,
    });
    expect(await app.kgen(RUN)).toMatchObject({
      stdout: "2 valid, 1 invalid\n",
      stderr: expect.stringMatching(/^deploy\/even.yaml:7:3: .*must be odd\n$/),
    });
  });

  test("carries on past a file that does not parse", async () => {
    const app = farm({ "deploy/a.yaml": "a: b: c", "deploy/b.yaml": shed("b", ["size: 12"]) });
    const { code, stderr } = await app.kgen(RUN);
    expect([code, stderr.match(/^deploy\/\w/gm)]).toEqual([1, ["deploy/a", "deploy/b"]]);
  });

  test("refuses a key whose first value is lost, in a pipe as in a file", async () => {
    const input = configMap("a: b\n  a: c");
    const { code, stderr } = await farm({ "deploy/a.yaml": input }).kgen("validate - deploy", { input });
    expect([code, stderr.match(/^\S+ \w+: "a" appears twice/gm)]).toEqual([
      1,
      ['<stdin>:7: error: "a" appears twice', 'deploy/a.yaml:7: error: "a" appears twice'],
    ]);
  });

  test("fails on a rule that it cannot evaluate, unless that is allowed", async () => {
    const app = farm({
      "crds/sheds.yaml": sheds.replace("self <= 10", "self.isNew()"),
      "deploy/a.yaml": shed("a"),
    });
    expect(await app.kgen(RUN)).toEqual({
      code: 1,
      stdout: "0 valid, 1 invalid\n",
      stderr: expect.stringMatching(
        /^deploy\/a.yaml:6:3: error: .*"self.isNew\(\)" was not evaluated: .*\n.*--allow-unevaluated-rules/,
      ),
    });
    expect(await app.kgen(`${RUN} --allow-unevaluated-rules`)).toEqual({
      code: 0,
      stdout: "1 valid\n",
      stderr: expect.stringMatching(/^deploy\/a.yaml:6:3: warning: /),
    });
  });

  test("counts apart the kinds of which it checks only the schema", async () => {
    const policy = "apiVersion: networking.k8s.io/v1\nkind: NetworkPolicy\nmetadata: { name: a }\nspec: {}\n";
    const app = farm({ "deploy/a.yaml": `${policy}---\n${configMap("a: b")}` });
    expect(await app.kgen(RUN)).toEqual({
      code: 0,
      stdout: "1 valid, 1 checked by schema only\n",
      stderr: "",
    });
  });

  test("takes a cluster's own range of node ports", async () => {
    const spec = "{ type: NodePort, ports: [{ port: 80, nodePort: 8080 }] }";
    const app = farm({
      "deploy/a.yaml": `apiVersion: v1\nkind: Service\nmetadata: { name: a }\nspec: ${spec}\n`,
    });
    expect((await app.kgen(RUN)).stderr).toMatch(/nodePort.*between 30000 and 32767.*\n.*--node-port-range/);
    expect((await app.kgen(`${RUN} --node-port-range 80-9000`)).code).toBe(0);
  });

  test("never prints a Secret's values", async () => {
    const secret = (body: string) => `apiVersion: v1\nkind: Secret\nmetadata: { name: s }\n${body}\n`;
    const bodies = [
      "data: { a: hunter2! }",
      "data: hunter2",
      "stringData: { a: [hunter2], b: 271828 }",
      "stringdata: { a: hunter2 }",
      "type: kubernetes.io/dockerconfigjson\nstringData: { .dockerconfigjson: hunter2 }",
      "stringData:\n  a: {hunter2}",
      "stringData: { a:hunter2 }",
      "data:\n  a: |\n  user=hunter2: x",
      "stringData:\n  a: hunter2: b",
      'stringData:\n  a: "hunter2',
      "stringData:\n  a: *hunter2",
      "stringData:\n  a: !hunter2!x b",
      "stringData:\n  a: hunter2\n  a: hunter22",
    ];
    const app = farm({
      ...Object.fromEntries(bodies.map((body, index) => [`deploy/${index}.yaml`, secret(body)])),
      "deploy/a.json": '{"apiVersion": "v1", "kind": "Secret", "stringData": {"a": "hunter2" "b"}}',
    });
    for (const flags of ["", " --json"]) {
      const { stdout, stderr } = await app.kgen(RUN + flags);
      expect(new Set((stdout + stderr).match(/deploy\/\w+/g)).size).toBe(bodies.length + 1);
      expect(stdout + stderr).not.toMatch(/hunter2|aHVudGVyMg|271828/);
    }
  });

  test.each([
    ["validate", 2, "no manifests were given"],
    ["validate - --old -", 2, "only one of"],
    ["validate a -s crds -c kgen.config.json", 2, "exclude each other"],
    ["validate a --node-port-range 9-1", 2, "must be two ports"],
    ["validate absent", 1, "absent: error: no such file or folder"],
    ["validate empty", 1, "found no manifest"],
    ["validate crds -s absent", 1, "absent: error: no such file or folder"],
  ])("refuses `%s`", async (args, code, message) => {
    expect(await farm({ "empty/README.md": "" }).kgen(args)).toEqual({
      code,
      stdout: "",
      stderr: expect.stringContaining(message),
    });
  });
});

describe.concurrent("schemas", () => {
  const faulty = { "deploy/a.yaml": shed("a", ["size: 12"]) };

  test("come from the config, also for kinds that it leaves out", async () => {
    const config = { clientset: [{ inputs: ["crds"], include: ["Widget"], output: "gen" }] };
    const app = farm({ ...faulty, "kgen.config.json": JSON.stringify(config) });
    expect((await app.kgen("validate .", { cwd: "deploy" })).stderr).toMatch(/^a.yaml:6:3: .*at most 10/);
  });

  test.each([
    ["a field's type", sheds.replace("type: string", "description: text")],
    ["a version's schema", sheds.replace(", schema: { openAPIV3Schema: { type: object } }", "")],
  ])("that lack %s fail the command, since any value would pass", async (_, crd) => {
    const app = farm({ "crds/sheds.yaml": crd, "deploy/a.yaml": shed("a") });
    expect(await app.kgen(RUN)).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/error: .*unknown\n.*--ignore-missing-schemas/),
    });
    expect(await app.kgen(`${RUN} --ignore-missing-schemas`)).toMatchObject({ code: 0, stdout: "1 valid\n" });
  });

  test("from a package take the flag that their error names", async () => {
    const app = farm({
      "api/v1/hut.go": `// +groupName=farm.example.com
package v1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// +kubebuilder:object:root=true
type Hut struct {
	metav1.TypeMeta \`json:",inline"\`
	metav1.ObjectMeta \`json:"metadata,omitempty"\`
	// +kubebuilder:validation:Maximun=5
	Size int32 \`json:"size"\`
}
`,
      "deploy/a.yaml": "apiVersion: farm.example.com/v1\nkind: Hut\nmetadata: { name: a }\nsize: 1\n",
    });
    const run = "validate deploy --schemas api/v1";
    expect(await app.kgen(run)).toMatchObject({
      code: 1,
      stderr: expect.stringContaining("--allow-ignored-markers"),
    });
    expect(await app.kgen(`${run} --allow-ignored-markers`)).toMatchObject({ code: 0, stdout: "1 valid\n" });
  });

  test("among the manifests win, wherever they stand", async () => {
    const app = farm({ ...faulty, "deploy/z.yaml": sheds.replace("self <= 10", "self <= 20") });
    expect(await app.kgen(RUN)).toEqual({ code: 0, stdout: "2 valid\n", stderr: "" });
  });

  test("among the manifests are judged too", async () => {
    const app = farm({ "deploy/z.yaml": sheds.replace("type: string", "type: text") });
    expect(await app.kgen("validate deploy")).toMatchObject({
      code: 1,
      stdout: "0 valid, 1 invalid\n",
      stderr: expect.stringMatching(/^deploy\/z.yaml:\d+:\d+: error: .*text/),
    });
  });

  test("among the manifests have their faults placed, whatever the server calls the field", async () => {
    const single = sheds.replace(/ +- \{ name: v1alpha1.*\n/, "").replace("self <= 10", "self <=");
    expect((await farm({ "deploy/z.yaml": single }).kgen("validate deploy")).stderr).toMatch(
      /^deploy\/z.yaml:24:25: error: \S+ spec.validation.openAPIV3Schema.*compilation failed/,
    );
  });

  test.each([
    ["apiVersion: a.example.com/v1\nkind: Service", /no schema for Service.*\n.*--schemas/, 0],
    ["apiVersion: apps/v1\nkind: Deploymnet", /did you mean kind: Deployment/, 0],
    ["apiVersion: extensions/v1beta1\nkind: Ingress", /did you mean apiVersion: networking.k8s.io\/v1\?/, 0],
    [
      "apiVersion: batch/v1beta1\nkind: CronJob",
      /does not serve CronJob as batch\/v1beta1\n.*use batch\/v1/,
      0,
    ],
    [
      "apiVersion: farm.example.com/v1alpha1\nkind: Shed",
      /does not serve Shed.*\n.*use farm.example.com\/v1\n/,
      1,
    ],
    ["replicaCount: 1", /has no apiVersion and no kind/, 0],
    ["kind: Shed", /has no apiVersion\n/, 1],
  ])("that are missing: %j", async (text, message, codeIfIgnored) => {
    const app = farm({ "deploy/a.yaml": text });
    const { code, stderr } = await app.kgen(RUN);
    expect([code, stderr]).toEqual([1, expect.stringMatching(message)]);
    expect(stderr).toMatch(/^deploy\/a.yaml:1:1: error/);
    expect((await app.kgen(`${RUN} --ignore-missing-schemas`)).code).toBe(codeIfIgnored);
  });
});

describe.concurrent("--old", () => {
  const moved = (namespace?: string) => shed("a", ["size: 1", "site: south"], namespace);
  const live = (namespace: string, site = "north") => shed("a", ["size: 1", `site: ${site}`], namespace);

  test.each([
    ["the same namespace", moved("prod"), live("prod"), "", /cannot move/],
    ["another namespace", moved("prod"), live("test"), "", /^$/],
    ["the only namesake", moved(), live("prod"), "", /cannot move/],
    ["several namesakes", moved(), `${live("prod")}---\n${live("test")}`, "", /several \(prod, test\)/],
    ["--namespace", moved(), `${live("prod")}---\n${live("test", "south")}`, "-n test", /^$/],
    [
      "another version",
      moved("prod"),
      live("prod").replace("/v1", "/v1alpha1"),
      "",
      /only the server can convert/,
    ],
  ])("with %s", async (_, manifest, old, flags, message) => {
    const { code, stderr } = await farm({ "deploy/a.yaml": manifest }).kgen(`${RUN} --old - ${flags}`, {
      input: old,
    });
    expect(stderr).toMatch(message);
    expect(code).toBe(stderr === "" ? 0 : 1);
  });

  test("does not count a pod as an update, since it is not judged as one", async () => {
    const pod =
      "apiVersion: v1\nkind: Pod\nmetadata: { name: a }\nspec: { containers: [{ name: a, image: a }] }\n";
    const input = `${pod}---\n${shed("a")}`;
    const { stdout } = await farm({ "deploy/a.yaml": input }).kgen(`${RUN} --old -`, { input });
    expect(stdout).toBe("2 valid, 1 judged as updates\n");
  });

  test.each([
    ["", "", 1],
    ["# nothing\n---\n", "", 1],
    ["error: You must be logged in to the server\n", "", 1],
    ["", "--allow-empty-old", 0],
    ["apiVersion: v1\nkind: List\nitems: []\n", "", 0],
  ])("that holds %j %s", async (input, flags, code) => {
    const result = await farm({ "deploy/a.yaml": moved() }).kgen(`${RUN} --old - ${flags}`, { input });
    expect([result.code, result.stderr.includes("--allow-empty-old")]).toEqual([code, code === 1]);
  });
});
