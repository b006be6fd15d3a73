import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { apiFile, kind, readSpec } from "../go/support.js";
import { operator } from "../scaffold/support.js";
import { errorsOf } from "../build/project.js";

const IMPORTS = '"k8s.io/apimachinery/pkg/api/resource"';
const TYPES = `type Release string
type Base struct { Tag string ´json:"tag"´ }
type Image struct { Base ´json:",inline"´; Pulls int64 ´json:"pulls"´ }`;
const LARGE = 9007199254740993n;

describe.each(["clients", "crds"] as const)("for %s", (purpose) => {
  async function field(markers: string, type: string) {
    const comment = markers.replace(/(\S+) ?/g, "// +$1\n").replaceAll("+:", "+kubebuilder:");
    const result = await readSpec(`${comment}F ${type}`, TYPES, { purpose }, IMPORTS);
    return { schema: result.type("Spec")?.properties?.F, messages: result.messages };
  }

  test.each([
    [":validation:Enum=1.10;1.20;007;1e3;true", "string", { enum: ["1.10", "1.20", "007", "1e3", "true"] }],
    [":default=1.10 :example=2.50", "*Release", { default: "1.10", example: "2.50" }],
    ["default=1.10", "string", { default: "1.10" }],
    [":default={1.10,2.0}", "[]Release", { default: ["1.10", "2.0"] }],
    [":validation:items:Enum=1.10", "[]string", { items: { enum: ["1.10"] } }],
    [":default={a:1.10}", "map[string]string", { default: { a: "1.10" } }],
    [`:default={tag:1.10,pulls:${LARGE}}`, "Image", { default: { tag: "1.10", pulls: LARGE } }],
    [`default={"tag":"1","pulls":${LARGE}}`, "Image", { default: { tag: "1", pulls: LARGE } }],
    [`:validation:Enum=1;${LARGE} :default=${LARGE}`, "int64", { enum: [1, LARGE], default: LARGE }],
    [":default=1.10", "float64", { default: 1.1 }],
    [":default=1.10", 'float64 ´json:",string"´', { default: "1.10" }],
    [":default=0.50 :example=2", "resource.Quantity", { default: "0.50", example: 2 }],
  ])("+%s on %s keeps what was typed", async (markers, type, schema) => {
    expect(await field(markers, type)).toMatchObject({ schema, messages: [] });
  });

  test.each([
    ":validation:Maximum=9223372036854775807 :validation:Minimum=-9223372036854775808",
    ":validation:Maximum=18446744073709551615 :validation:ExclusiveMaximum=true",
  ])("+%s is left out, since every integer meets it", async (markers) => {
    expect(await field(markers, "int64")).toEqual({
      schema: { type: "integer", format: "int64" },
      messages: [],
    });
  });

  test.each([
    [":validation:Maximum=9223372036854775806", "int64", "too large"],
    [":validation:Maximum=9223372036854775807 :validation:ExclusiveMaximum=true", "int64", "too large"],
    [":validation:Maximum=1e19", "float64", "too large"],
    [`:validation:Minimum=${LARGE}`, "int64", "rounded to 9007199254740992"],
    [":validation:Maximum=4294967295", "uint32", "Format=int64"],
    [":validation:MaxLength=9223372036854775807", "string", "at most 15 digits"],
    [":default=9223372036854775808", "int64", "not of type integer"],
    [":validation:Enum=a;b", "[]string", '"a" is not of type array'],
    [":default={pulls:many}", "Image", '"many" at pulls is not of type integer'],
  ])("+%s on %s is an error", async (markers, type, cause) => {
    expect((await field(markers, type)).messages).toEqual([expect.stringMatching(`error: [^]*${cause}`)]);
  });
});

describe("a source file", () => {
  const RULE = "// +kubebuilder:rbac:groups=apps,resources=deployments,verbs=get";
  const SOURCES = {
    "v1/types.go": `${apiFile(kind("Dairy", '/* Café.\n+kubebuilder:default="crème" */\nTop string'))}\n${RULE}\n`,
    "v1/types.ts": `// +groupName=test.example.com\n\n${RULE}\n\n// +genclient\ninterface Dairy {
      /**\n * Café.\n * +kubebuilder:default="crème"\n */\ntop?: string;\nid: ${LARGE} | -9_007_199_254_740_995 }`,
  };
  const targets = (command: string) => ({ config: { [command]: [{ inputs: ["v1"], output: "out" }] } });

  describe.each(Object.entries(SOURCES))("%s", (name, text) => {
    test.each([
      [
        "crd",
        name.endsWith(".ts")
          ? /- 9007199254740993\n *- -9007199254740995[^]*default: crème/
          : /default: crème/,
      ],
      ["rbac", /deployments/],
    ])("with CR line ends gives kgen %s the same", async (command, expected) => {
      const outputs: object[] = [];
      for (const end of ["\n", "\r"]) {
        const app = operator({ [name]: text.replaceAll("\n", end) });
        await app.generate(targets(command));
        outputs.push(app.snapshot("out"));
      }
      expect(Object.values(outputs[0]!).join("")).toMatch(expected);
      expect(outputs[1]).toEqual(outputs[0]);
    });

    test.each(["crd", "rbac", "webhook"])(
      "that is not UTF-8 is refused by kgen %s, by name",
      async (command) => {
        const app = operator({ [name]: "" });
        writeFileSync(join(app.path("."), name), Buffer.from(text, "latin1"));
        expect(await errorsOf(app.run(targets(command)))).toEqual([expect.stringMatching(`${name}.*UTF-8`)]);
      },
    );
  });
});
