// A package and the CRD that is made from it are one API.
import { join } from "node:path";
import fc from "fast-check";
import { beforeAll, expect, test } from "vitest";
import { compareApis } from "../../src/generator/diff/index.js";
import { emitCrds } from "../../src/generator/emit/crd/index.js";
import { Diagnostics, formatDiagnostic } from "../../src/generator/common/diagnostics.js";
import { loadModel } from "../../src/generator/sources/index.js";
import { apiFile, kind } from "../go/support.js";
import { compile } from "../support/compile.js";
import { emit, scratch, writeFiles } from "../support/generate.js";
import { kubernetes } from "../support/cluster.js";

const seed = Number(process.env.SEED ?? 20261230);
const KINDS = 80;

/** One or two keywords for each field, so that its levels often state the same one. */
const some = (...keywords) =>
  fc
    .subarray(keywords, { minLength: 1, maxLength: 2 })
    .map((chosen) =>
      fc
        .tuple(...chosen.map((values) => fc.option(fc.constantFrom(...values), { freq: 3 })))
        .map((markers) => markers.filter(Boolean)),
    );
const validation = (name, ...values) => values.map((value) => `kubebuilder:validation:${name}=${value}`);
const rule = (...rules) => rules.map((text) => `kubebuilder:validation:XValidation:rule="${text}"`);

const words = fc.constantFrom("", "a", "b", "ab", "abc", "abcdef", "ba");
/** For each Go type: the markers that may stand on it or on a field of it, and values on both sides of them. */
const BASES = {
  string: {
    markers: some(
      validation("MaxLength", 2, 4),
      validation("MinLength", 1, 2),
      validation("Pattern", "`^a`", "`b$`"),
      validation("Enum", "a;ab;abc", "ab;b;ba"),
      rule("self != 'a'", "self != 'abc'"),
    ),
    values: words,
  },
  int32: {
    markers: some(
      validation("Maximum", 4, 8),
      validation("Minimum", 1, 3),
      validation("MultipleOf", 2, 4),
      validation("Enum", "2;4;8", "4;6"),
      rule("self != 2", "self != 8"),
    ),
    values: fc.integer({ min: 0, max: 9 }),
  },
  "[]string": {
    markers: some(
      validation("MaxItems", 1, 3),
      validation("MinItems", 1),
      validation("items:MaxLength", 2, 4),
      ["listType=set", "listType=atomic"],
    ),
    values: fc.array(words, { maxLength: 4 }),
  },
  "map[string]string": {
    markers: some(validation("MaxProperties", 1, 2), validation("MinProperties", 1), rule("!('a' in self)")),
    values: fc.dictionary(words, words, { maxKeys: 3 }),
  },
  'struct {\n// +kubebuilder:default=ab\nName string ´json:"name,omitempty"´\nSize int32 ´json:"size"´\n}': {
    markers: some(rule("self.size < 5", "self.name != 'a'"), validation("MaxProperties", 2, 3)),
    values: fc.record(
      { name: words, size: fc.integer({ min: 0, max: 9 }), stray: words },
      { requiredKeys: [] },
    ),
  },
};

/** A field whose type is declared as another, with markers at all three levels, before and after an edit. */
const field = fc.constantFrom(...Object.entries(BASES)).chain(([base, { markers: choices, values }]) =>
  choices.chain((markers) =>
    fc.record({
      base: fc.constant(base),
      levels: fc.tuple(markers, markers, markers),
      edit: fc.tuple(fc.nat(2), markers),
      isInList: fc.boolean(),
      isNullable: fc.boolean(),
      isOptional: fc.boolean(),
      values: fc.array(fc.option(values, { freq: 12 }), { minLength: 20, maxLength: 20 }),
    }),
  ),
);
const fields = fc.sample(field, { seed, numRuns: KINDS });

function declare({ base, levels, isInList, isNullable, isOptional }, index) {
  const [inner, outer, own] = levels.map((markers) => markers.map((marker) => `// +${marker}\n`).join(""));
  const tag = `´json:"value${isOptional ? ",omitempty" : ""}"´`;
  return `${inner}type Inner${index} ${base}

${outer}type Outer${index} Inner${index}

type Spec${index} struct {
${isInList ? "" : own}${isNullable ? "// +nullable\n" : ""}Value ${isInList ? "[]" : ""}Outer${index} ${tag}
}

// +kubebuilder:object:root=true
${kind(`Thing${index}`, `Spec Spec${index} ´json:"spec"´`)}
`;
}

async function bothSources(fields) {
  const cwd = scratch({
    "go.mod": "module example.com/m\n",
    "api/v1/types.go": apiFile(fields.map(declare).join("\n")),
  });
  const diagnostics = new Diagnostics();
  const { model } = await loadModel({ inputs: ["api/v1"], cwd, purpose: "crds" }, diagnostics);
  for (const { path, text } of emitCrds(model, { header: "", kubernetes }, diagnostics))
    writeFiles(join(cwd, "crds"), { [path]: text });
  expect(diagnostics.all.filter(({ severity }) => severity === "error").map(formatDiagnostic)).toEqual([]);
  const [fromPackage, fromCrds] = [
    await emit({ inputs: ["api/v1"], cwd }),
    await emit({ inputs: ["crds"], cwd }),
  ];
  expect([
    fromPackage.model.kinds.length,
    fromCrds.model.kinds.length,
    fromPackage.failed,
    fromCrds.failed,
  ]).toEqual([fields.length, fields.length, false, false]);
  return { cwd, fromPackage, fromCrds };
}

let cwd, fromPackage, fromCrds;
beforeAll(async () => {
  ({ cwd, fromPackage, fromCrds } = await bothSources(fields));
  writeFiles(join(cwd, "package"), fromPackage.files);
  writeFiles(join(cwd, "crd"), fromCrds.files);
});

test("they give the same types", async () => {
  const lines = fields.flatMap((_, index) =>
    [`Thing${index}`, `StoredThing${index}`].map(
      (name) => `export const ${name} = (x: a.${name}, y: b.${name}): [b.${name}, a.${name}] => [x, y];`,
    ),
  );
  writeFiles(cwd, {
    "same.ts": `import type * as a from "./package/test.example.com/v1/index.js";
      import type * as b from "./crd/test.example.com/v1/index.js";\n${lines.join("\n")}`,
  });
  expect(await compile(cwd)).toEqual([]);
});

test("they give the same verdicts", async () => {
  const [a, b] = await Promise.all(
    ["package", "crd"].map((folder) => import(join(cwd, folder, "test.example.com/v1/schemas.ts"))),
  );
  const verdicts = fields.flatMap(({ values, isInList }, index) =>
    values.map((value) => {
      const spec = { value: isInList ? [value] : value };
      const thing = {
        apiVersion: "test.example.com/v1",
        kind: `Thing${index}`,
        metadata: { name: "a" },
        spec,
      };
      const verdict = a[`validateThing${index}`](thing);
      expect(verdict, declare(fields[index], index) + JSON.stringify(spec)).toEqual(
        b[`validateThing${index}`](thing),
      );
      return verdict.valid;
    }),
  );
  for (const valid of [true, false])
    expect(verdicts.filter((one) => one === valid).length).toBeGreaterThan(verdicts.length / 10);
});

test("they give the same diffs", async () => {
  expect(compareApis(fromPackage, fromCrds).changes).toEqual([]);
  const edited = await bothSources(fields.map((one) => ({ ...one, levels: one.levels.with(...one.edit) })));
  const { changes } = compareApis(fromCrds, edited.fromCrds);
  expect(changes.length).toBeGreaterThan(KINDS / 4);
  expect(compareApis(fromPackage, edited.fromPackage).changes).toEqual(changes);
});

test("a bound on a type holds beside a looser one on its field", async () => {
  const levels = [validation("MaxLength", 5), [], validation("MaxLength", 20)];
  const { cwd, fromPackage } = await bothSources([{ base: "string", levels }]);
  writeFiles(cwd, fromPackage.files);
  const { validateThing0 } = await import(join(cwd, "test.example.com/v1/schemas.ts"));
  const thing = { apiVersion: "test.example.com/v1", kind: "Thing0", metadata: { name: "a" } };
  const isValid = (length) => validateThing0({ ...thing, spec: { value: "x".repeat(length) } }).valid;
  expect([isValid(5), isValid(6)]).toEqual([true, false]);
});

test("types that double at each level stay named in a client, and are refused where they are written out", async () => {
  const levels = Array.from(
    { length: 40 },
    (_, level) => `type T${level} struct {\nA T${level + 1} ´json:"a"´\nB T${level + 1} ´json:"b"´\n}`,
  );
  const body = `${levels.join("\n")}\ntype T40 string\n// +kubebuilder:object:root=true\n${kind("Thing", 'Spec T0 ´json:"spec"´')}`;
  const cwd = scratch({ "go.mod": "module example.com/m\n", "api/v1/types.go": apiFile(body) });
  const client = await emit({ inputs: ["api/v1"], cwd });
  expect([client.messages, compareApis(client, await emit({ inputs: ["api/v1"], cwd })).changes]).toEqual([
    [],
    [],
  ]);
  expect(Object.values(client.files).join("").length).toBeLessThan(50_000);
  expect((await emit({ inputs: ["api/v1"], cwd, purpose: "crds" })).messages).toEqual([
    expect.stringMatching(
      /error: written out in full, the types of Thing expand to more than 500,000 fields/,
    ),
  ]);
});
