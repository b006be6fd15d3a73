import { execFileSync } from "node:child_process";
import { cpSync, symlinkSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { crd, project } from "../build/project.js";
import { describeWithCluster } from "../support/cluster.js";
import { crdFor, integer, object, text, withSpec } from "../support/crds.js";
import { root, sampleCrds } from "../support/generate.js";

const json = (...crds: object[]) => JSON.stringify(crds);
const NONE = '{"bump":"none","changes":[]}\n';

function release(maximum: number, more: Record<string, object> = {}) {
  const limits = object({ size: { ...integer, maximum } });
  return crdFor(withSpec({ main: limits, sidecar: limits, extra: object({ init: limits }), ...more }));
}

describe("two inputs", () => {
  const { kgen } = project({
    "old.json": json(release(10), crdFor(object({}), { kind: "Aside" })),
    "new.json": json(
      release(5, { a: text, b: text }),
      crdFor(object({}, { description: "New." }), { kind: "Aside" }),
    ),
    "more.json": json(
      release(10, { a: text }),
      crdFor(object({}), { kind: "Aside" }),
      crdFor(object({}), { kind: "Fresh" }),
    ),
  });

  test("the report has breaks first, and one line for a change that paths share", async () => {
    expect(await kgen("diff old.json new.json")).toEqual({
      code: 0,
      stderr: "",
      stdout: `test.example.com/v1/Thing
  major  spec.main.size and 2 more paths: maximum lowered from 10 to 5 [breaks objects]
  minor  spec.a: field added
  minor  spec.b: field added

test.example.com/v1/Aside
  patch  description changed

major: 4 changes in 2 kinds; 1 breaks objects
`,
    });
    expect((await kgen("diff old.json new.json", { env: { FORCE_COLOR: "1" } })).stdout).toContain(
      "\u001b[31mmajor",
    );
  });

  test("Markdown has every path of a major change", async () => {
    expect((await kgen("diff old.json new.json --format markdown")).stdout).toMatch(
      /^- \*\*major, breaks objects\*\*: maximum lowered from 10 to 5\n(?: {2}- `spec\.\S+\.size`\n){3}- minor/m,
    );
  });

  test("JSON has every path", async () => {
    const { bump, changes } = JSON.parse(
      (await kgen("diff old.json new.json --json --include Thing")).stdout,
    );
    expect([bump, changes.length]).toEqual(["major", 5]);
    expect(changes[0]).toEqual({
      kind: "test.example.com/v1/Thing",
      path: "spec.extra.init.size",
      message: "maximum lowered from 10 to 5",
      bump: "major",
      breaks: ["objects"],
    });
  });

  test.each([
    ["old.json new.json --fail-on major", 1],
    ["old.json more.json --fail-on major", 0],
    ["old.json more.json --fail-on minor --include Fresh", 1],
    ["old.json more.json --fail-on patch --include Aside", 0],
    ["old.json absent.json", 1],
    ["old.json", 2],
    ["old.json new.json --fail-on any", 2],
    ["old.json new.json --kubeconfig k", 2],
    ["old.json new.json --against main", 2],
    ["- -", 2],
  ])("diff %s exits %i", async (args, code) => {
    const result = await kgen(`diff ${args}`);
    expect(result.code).toBe(code);
    expect(result.stderr.includes("error:")).toBe(code !== 0 && result.stdout === "");
  });

  test("a CRD's text stays text, in Markdown and on a terminal", async () => {
    const message = "see <b>this</b> and [that](x) @team #1 https://a.example `q` *x*\n# title \u001b[2J";
    const rule = { "x-kubernetes-validations": [{ rule: "true == true", message }] };
    const input = json(release(10, { "a`b": text }), crdFor(object({}, rule), { kind: "Aside" }));
    expect((await kgen("diff old.json - --format markdown", { input })).stdout).toBe(`## API changes

**major**: 2 changes in 2 kinds; 1 breaks objects.

### \`test.example.com/v1/Aside\`

- **major, breaks objects**: rule added: see \`<b>this</b>\` and \`\` [that](x) @team #1 https://a.example \`q\` *x* # \`\` title \`\\x1b[2J\`

### \`test.example.com/v1/Thing\`

- minor: \`\` spec["a\`b"] \`\`: field added
`);
    expect((await kgen("diff old.json -", { input })).stdout).not.toContain("\u001b");
  });
});

describe("packages", () => {
  test.each([
    ["generated-samples/go", "api/...", ""],
    ["generated-samples/operator", "api/...", "--allow-unconverted"],
  ])("%s equals the CRDs made from it", async (folder, input, flags) => {
    const { kgen } = project();
    const api = join(root, folder, input);
    expect((await kgen(`crd ${api} -o made ${flags}`)).code).toBe(0);
    expect((await kgen(`diff ${api} made --json`)).stdout).toBe(NONE);
    expect((await kgen(`diff made ${api} --json`)).stdout).toBe(NONE);
  });

  const types = (spec: string, name = "Port") => `// +groupName=demo.example.com
package v1

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

type ${name} struct {
	// +kubebuilder:validation:Maximum=${spec}
	Number int32 \`json:"number"\`
}

// +kubebuilder:object:root=true
type Widget struct {
	metav1.TypeMeta   \`json:",inline"\`
	metav1.ObjectMeta \`json:"metadata,omitempty"\`
	Ports    []${name}              \`json:"ports,omitempty"\`
	Template corev1.PodTemplateSpec \`json:"template"\`
}
`;

  test("a Go package with built-in types, against its CRD and against its next release", async () => {
    const { kgen } = project({ "old/v1/types.go": types("100"), "new/v1/types.go": types("10", "Socket") });
    for (const flags of ["", "--no-embedded-object-meta"]) {
      await kgen(`crd old/v1 -o made ${flags}`);
      expect((await kgen("diff old/v1 made --json")).stdout).toBe(NONE);
    }
    const lines = async (args: string) =>
      (await kgen(args)).stdout.split("\n").filter((line) => line.startsWith(" "));
    const lowered = "  major  ports[].number: maximum lowered from 100 to 10 [breaks objects]";
    expect(await lines("diff made new/v1")).toEqual([lowered]);
    expect(await lines("diff old/v1 new/v1")).toEqual([
      "  major  ports[]: the type Port is now called Socket [breaks code]",
      lowered,
    ]);
  });
});

describe("--against", () => {
  const config = (...outputs: string[]) =>
    `import { defineConfig } from "kgen";\nexport default defineConfig(${JSON.stringify({ clientset: outputs.map((output) => ({ name: output, inputs: [`${output}.yaml`], output })) })});`;

  function repository(files: Record<string, string>) {
    const made = project(files);
    const git = (...args: string[]) =>
      execFileSync(
        "git",
        ["-c", "user.name=t", "-c", "user.email=t@example.com", "-c", "protocol.file.allow=always", ...args],
        { cwd: made.cwd, encoding: "utf8", stdio: "pipe" },
      );
    const commit = () => git("add", "-A") + git("commit", "-m", "Release");
    git("init", "-b", "main");
    commit();
    return { ...made, git, commit };
  }

  test("each target is read by the config of its time, and the repository is left alone", async () => {
    const repo = repository({
      "app/kgen.config.ts": config("a", "b"),
      "app/a.yaml": crd("A"),
      "app/b.yaml": crd("B"),
      "tmp/.keep": "",
    });
    repo.write({
      "app/kgen.config.ts": config("a", "c"),
      "app/a.yaml": crd("A", { field: "count" }),
      "app/c.yaml": crd("C"),
    });
    const status = repo.git("status", "--porcelain");
    const options = { cwd: "app", env: { TMPDIR: repo.path("tmp") } };
    const { code, stdout } = await repo.kgen("diff --against main --json --fail-on major", options);
    const { changes, targets } = JSON.parse(stdout);
    expect(changes.map(({ kind, path, message }: any) => `${kind.at(-1)} ${path} ${message}`)).toEqual([
      "A spec.size field removed",
      "A spec.count field added",
      "C  kind added",
      "B  kind removed",
    ]);
    expect([code, ...targets.map(({ output, bump }: any) => `${output} ${bump}`)]).toEqual([
      1,
      "a major",
      "c minor",
      "b major",
    ]);
    expect((await repo.kgen("diff --against main --target c", options)).stdout).toContain("minor: 1 change");
    expect(repo.git("status", "--porcelain")).toBe(status);
    expect(readdirSync(repo.path("tmp")).filter((name) => name.startsWith("kgen-diff"))).toEqual([]);
  });

  test("one input, also in a submodule", async () => {
    const [upstream, repo] = [repository({}), repository({})];
    repo.git("submodule", "add", upstream.cwd, "vendor");
    repo.commit();
    expect((await repo.kgen("diff --against HEAD vendor/crds --json")).stdout).toBe(NONE);
    repo.write({ "vendor/crds/widget.yaml": crd("Widget", { field: "count" }) });
    for (const input of ["vendor/crds", repo.path("vendor/crds")])
      expect((await repo.kgen(`diff --against HEAD ${input}`)).stdout).toContain("spec.size: field removed");
  });

  test("a crd target", async () => {
    const repo = repository({ "kgen.config.yaml": "crd: [{ inputs: [go/api/...], output: made }]" });
    cpSync(join(root, "generated-samples/go"), repo.path("go"), { recursive: true });
    repo.commit();
    const file = "go/api/v1/manor_types.go";
    repo.write({ [file]: repo.read(file).replace('json:"image"', 'json:"picture"') });
    expect((await repo.kgen("diff --against main")).stdout).toContain(
      "spec.image: field removed [breaks code and objects]",
    );
  });

  test("a marker that was misspelt had no effect, and one that is misspelt now is an error", async () => {
    const types = (marker: string) =>
      `// +groupName=a.io\npackage v1\n// +genclient\ntype A struct {\n// +kubebuilder:validation:${marker}=5\nSize int32 \`json:"size"\`\n}\n`;
    const repo = repository({
      "kgen.config.yaml": "clientset: [{ inputs: [v1], output: gen }]",
      "v1/types.go": types("Maximun"),
    });
    expect((await repo.kgen("diff --against main v1")).code).toBe(1);
    expect((await repo.kgen("diff --against main v1 --allow-ignored-markers")).code).toBe(0);
    repo.write({ "v1/types.go": types("Maximum") });
    for (const args of ["diff --against main", "diff --against main v1"])
      expect((await repo.kgen(args)).stdout).toContain("size: maximum of 5 added [breaks objects]");
  });

  test("a crd target that loses its conversion webhook", async () => {
    const target = (more: string) => `crd: [{ inputs: [api/...], output: made, ${more} }]`;
    const repo = repository({ "kgen.config.yaml": target("conversionService: farm/webhook") });
    cpSync(join(root, "generated-samples/operator/api"), repo.path("api"), { recursive: true });
    symlinkSync(join(root, "node_modules"), repo.path("node_modules"));
    repo.commit();
    repo.write({ "kgen.config.yaml": target("") });
    expect((await repo.kgen("diff --against main")).stdout).toMatch(/nothing converts it: .*breaks objects/);
  });

  test("what cannot be read is named with its ref", async () => {
    const repo = repository({ "a.yaml": "a: [" });
    repo.write({ "kgen.config.ts": config("a") });
    expect(await repo.kgen("diff --against nowhere")).toMatchObject({
      code: 1,
      stderr: expect.stringContaining("cannot read the project at nowhere"),
    });
    expect((await repo.kgen("diff --against=--output=x")).code).not.toBe(0);
    repo.commit();
    repo.write({ "a.yaml": crd("A") });
    expect(await repo.kgen("diff --against main")).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/^main:a\.yaml:\d/),
    });
    expect(await repo.kgen("diff --against main~1")).toMatchObject({
      code: 1,
      stderr: expect.stringContaining("there was no kgen.config.ts here at main~1"),
    });
  });
});

describeWithCluster("a cluster as a side", { crds: sampleCrds }, (cluster) => {
  test("equals the CRDs that it was given, and itself", async () => {
    const { kgen } = project();
    for (const sides of [`cluster: ${sampleCrds}`, `${sampleCrds} cluster:`, "cluster: cluster:"])
      expect(await kgen(`diff ${sides} --kubeconfig ${cluster.kubeconfig} --json`)).toEqual({
        code: 0,
        stdout: NONE,
        stderr: "",
      });
  });

  test("is compared in the groups of the other side", async () => {
    const farm = readFileSync(join(sampleCrds, "farm.yaml"), "utf8");
    const { kgen } = project({ "next.yaml": farm.replace("plural: barns", "plural: sheds") });
    const { changes } = JSON.parse(
      (await kgen(`diff --from-cluster next.yaml --kubeconfig ${cluster.kubeconfig} --json`)).stdout,
    );
    expect(new Set(changes.map(({ kind }: any) => kind))).toEqual(new Set(["farm.example.com/v1/Barn"]));
  });
});
