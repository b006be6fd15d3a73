import { join } from "node:path";
import { build } from "esbuild";
import { expect, test, vi } from "vitest";
import {
  MANY_RULES,
  RUNAWAY_SPEC,
  RUNAWAYS,
  schemaWithRules,
} from "../../../hack/benchmarks/validation/runaways.js";
import { parse } from "../../../src/schema/cel/syntax.js";
import { crdFor, integer, withSpec } from "../../support/crds.js";
import { generateInScratch, root, scratch } from "../../support/generate.js";
import { generateKinds, withRules } from "./support.js";

vi.mock("../../../src/schema/cel/syntax.js", { spy: true });

const limited = withSpec({ size: withRules(integer, "self <= 10") });

test("only the schemas of a GroupVersion with rules bring in the engine", async () => {
  const folder = scratch({
    "with.json": JSON.stringify(crdFor(limited, { group: "with.example.com" })),
    "without.json": JSON.stringify(crdFor(withSpec({ size: integer }), { group: "without.example.com" })),
  });
  await generateInScratch({ inputs: [join(folder, "*.json")] }, folder);
  const bundlesEngine = async (entry: string) => {
    const { metafile } = await build({
      entryPoints: [join(folder, "gen", entry)],
      alias: {
        "kgen/runtime": join(root, "src/runtime/public.ts"),
        "kgen/validation": join(root, "src/schema/public.ts"),
        "kgen/cel": join(root, "src/schema/cel/index.ts"),
      },
      bundle: true,
      platform: "node",
      metafile: true,
      write: false,
    });
    return Object.keys(metafile.inputs).some((path) => /validation\/cel\/|cel-js/.test(path));
  };
  const entries = ["with.example.com/v1/schemas.ts", "without.example.com/v1/schemas.ts", "index.ts"];
  expect(await Promise.all(entries.map(bundlesEngine))).toEqual([true, false, false]);
});

test("a rule is compiled once, when a value first meets it", async () => {
  vi.mocked(parse).mockClear();
  const { validate, make } = (await generateKinds([crdFor(limited)]))();
  validate(make({ spec: {} }));
  expect(parse).not.toHaveBeenCalled();
  expect([1, 11, 2].map((size) => validate(make({ spec: { size } })).valid)).toEqual([true, false, true]);
  expect(parse).toHaveBeenCalledOnce();
});

test("a Go field's rules add to those of its type", async () => {
  const source = `// +groupName=test.example.com
package v1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// +kubebuilder:validation:XValidation:rule="self > 0",message="of the type"
type Size int32

// +kubebuilder:object:root=true
// +kubebuilder:validation:XValidation:rule="self.metadata.name != 't'",message="of the kind"
type Thing struct {
\tmetav1.TypeMeta \`json:",inline"\`
\tmetav1.ObjectMeta \`json:"metadata,omitempty"\`
\t// +kubebuilder:validation:XValidation:rule="self % 2 == 0",message="of the field"
\tSize Size \`json:"size"\`
}
`;
  const folder = scratch({ "v1/types.go": source });
  const { load } = await generateInScratch({ inputs: [join(folder, "v1")], kubernetes: "1.38" }, folder);
  const generated = await load("test.example.com/v1/schemas.ts");
  const thing = { apiVersion: "test.example.com/v1", kind: "Thing", metadata: { name: "t" }, size: -1 };
  expect(generated.validateThing(thing).faults.map(({ message }: { message: string }) => message)).toEqual([
    "Invalid value: of the kind",
    "Invalid value: -1: of the field",
    "Invalid value: -1: of the type",
  ]);
});

const runaways = Object.entries({ ...RUNAWAYS, "many rules": MANY_RULES }).map(([name, rules], index) => ({
  name,
  kind: `Runaway${index}`,
  rules: [rules].flat(),
}));
const kindNamed = await generateKinds(
  runaways.map(({ kind, rules }) => crdFor(schemaWithRules(...rules), { kind })),
);

test.for(runaways)("the cost budget stops $name", ({ kind }) => {
  const { validate, make } = kindNamed(kind);
  expect(validate(make({ spec: RUNAWAY_SPEC })).faults).toEqual([
    {
      path: "spec",
      reason: "FieldValueInvalid",
      message: expect.stringMatching(/cost.*no further validation rules/),
    },
  ]);
});
