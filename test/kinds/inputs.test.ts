import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { apiFile, kind } from "../go/support.js";
import { crdFor, text, withSpec } from "../support/crds.js";
import { emit, scratch } from "../support/generate.js";

const cwd = scratch({
  "go.mod": "module example.com/m/v2\n",
  "apis/a/v1/types.go": apiFile(kind("A")),
  "apis/b/v2/types.go": apiFile(kind("B"), "", "v2"),
  "apis/c/v1/types.ts": "// +groupName=c.example.com\n\n// +genclient\nexport interface C { spec: string }",
  "apis/sample.yaml": "kind: A\n",
  "crds/d.json": JSON.stringify(crdFor(withSpec({ a: text }), { kind: "D" })),
  "docs/readme.md": "",
  "unmarked/v1/types.go": apiFile("type Spec struct{}"),
});

describe("inputs", () => {
  test.each([
    ["apis", "A B C"],
    ["apis crds", "A B C D"],
    ["apis/*/v1", "A C"],
    ["apis/{a,b}/...", "A B"],
    ["apis/**/*.go", "A B"],
    ["{crds,apis/a/v1}", "A D"],
    ["example.com/m/v2/apis/a/v1", "A"],
    ["example.com/m/v2/apis/...", "A B C"],
    ["apis/a/v1 apis/a/... apis/a/v1/types.go", "A"],
  ])("%s gives %s", async (inputs, kinds) => {
    const { model, messages } = await emit({ cwd, inputs: inputs.split(" ") });
    expect(messages).toEqual([]);
    expect(model.kinds.map((found) => found.kind).sort()).toEqual(kinds.split(" "));
  });

  test.each([
    ["crds docs", /^docs: error: holds no CustomResourceDefinition and no annotated package/],
    ["unmarked/...", /^error: no kind found in the packages of unmarked\/\.\.\.\n.*\+genclient/],
    ["docs/*", /^docs\/\*: error: this pattern matches no YAML or JSON file/],
    ["d*/...", /^d\*\/\.\.\.: error: holds no annotated Go or TypeScript package/],
    ["go.mod/types.ts", /^go\.mod\/types\.ts: error: cannot be read/],
    ["example.com/other/api", /^example\.com\/other\/api: error: no such file or folder/],
  ])("%s is reported", async (inputs, message) => {
    const { messages } = await emit({ cwd, inputs: inputs.split(" ") });
    expect(messages).toEqual([expect.stringMatching(message)]);
  });

  test.each(["crds", "crds/d.json", "crds/*", "-"])("CRDs are not written from %s", async (input) => {
    const { messages } = await emit({ cwd, inputs: ["apis/a", input], purpose: "crds" });
    expect(messages).toEqual([expect.stringMatching(/error: holds no annotated .*\n.*from packages only/)]);
  });

  test("a CRD beside a package's folder does not hide the package from kgen crd", async () => {
    const both = scratch({
      "api/v1/types.go": apiFile(kind("A")),
      "api/d.json": JSON.stringify(crdFor(withSpec({}))),
    });
    const { model } = await emit({ cwd: join(both, "api"), inputs: ["."], purpose: "crds" });
    expect(model.kinds.map((found) => found.kind)).toEqual(["A"]);
  });
});
