import { getBigInt, parseJson, stringifyJson } from "kgen/runtime";
import { FakeServer } from "kgen/testing";
import { beforeAll, describe, expect, test } from "vitest";
import { apiFile, kind } from "../go/support.js";
import { compile } from "../support/compile.js";
import { crdFor, withSpec } from "../support/crds.js";
import { generateInScratch, scratch } from "../support/generate.js";

/** Its neighbour below rounds to the same number. */
const LARGE = 9007199254740993n;
const int64 = { type: "integer", format: "int64" };
const crd = stringifyJson(
  crdFor(
    withSpec({
      quota: { ...int64, default: LARGE },
      ids: { type: "array", items: int64, default: [LARGE] },
      choice: { ...int64, enum: [1, LARGE] },
    }),
  ),
);
const go = apiFile(`type Spec struct {
	// +kubebuilder:default=${LARGE}
	Quota int64 ´json:"quota,omitempty"´
	// +kubebuilder:default={${LARGE}}
	IDs []int64 ´json:"ids,omitempty"´
	// +kubebuilder:validation:Enum=1;${LARGE}
	Choice int64 ´json:"choice,omitempty"´
}

// +kubebuilder:object:root=true
${kind("Thing", 'Spec Spec ´json:"spec"´')}`);

const thing = (name, spec) =>
  parseJson(stringifyJson({ apiVersion: "test.example.com/v1", kind: "Thing", metadata: { name }, spec }));
const digitsOf = ({ spec }) => [getBigInt(spec, "quota"), getBigInt(spec.ids, 0)];

describe.each([
  ["a CRD in JSON", { "crd.json": crd }],
  ["a CRD in YAML", { "crd.yaml": `---\n${crd}` }],
  ["a Go package", { "go.mod": "module example.com/m\n", "api/v1/types.go": go }],
])("defaults and enum values of %s", (_, files) => {
  let generated;
  beforeAll(async () => {
    generated = await generateInScratch({ inputs: [scratch(files)] });
  });

  test("compile", async () => {
    expect(await compile(generated.folder)).toEqual([]);
  });

  test("keep their digits in a validator", async () => {
    const { validateThing } = await generated.load("test.example.com/v1/schemas.ts");
    expect(digitsOf(validateThing(thing("a", { choice: LARGE })).value)).toEqual([LARGE, LARGE]);
    expect(validateThing(thing("a", { choice: LARGE - 1n })).faults).toMatchObject([
      { path: "spec.choice", message: expect.stringContaining(`${LARGE}`) },
    ]);
  });

  test("keep their digits in the fake", async () => {
    const [{ Clientset }, { schemas }] = [await generated.load(), await generated.load("schemas.ts")];
    const things = new Clientset(new FakeServer({ schemas }).transport).testV1().things("default");
    expect(digitsOf(await things.create(thing("a", { choice: LARGE })))).toEqual([LARGE, LARGE]);
    await expect(things.create(thing("b", { choice: LARGE - 1n }))).rejects.toThrow("Unsupported value");
  });
});
