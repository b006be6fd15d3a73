// The verdicts, held against the compiler and the validator. SEED and PAIRS vary the sample.
import { expect, test } from "vitest";
import { Random } from "../support/random.js";
import { emitClientset } from "../../src/generator/emit/index.js";
import { Diagnostics } from "../../src/generator/common/diagnostics.js";
import type { Schema } from "../../src/core/schema.js";
import { SchemaTable, validatorFor } from "../../src/schema/public.js";
import { engine } from "../../src/schema/cel/index.js";
import { compile } from "../support/compile.js";
import { crdFor, object } from "../support/crds.js";
import { scratch, writeFiles } from "../support/generate.js";
import { edited, randomSchema, randomValue } from "./random-schemas.js";
import { diffOf, modelOf } from "./support.js";
import { kubernetes } from "../support/cluster.js";

const seed = Number(process.env.SEED ?? 1);
const count = Number(process.env.PAIRS ?? 1500);

async function randomPair(index: number) {
  const random = new Random(seed * 100_003 + index);
  const before = randomSchema(random, 2, ["object"]);
  const after = edited(random, before);
  const group = `g${index}.example.com`;
  const crd = (spec: Schema, version = "v1") =>
    crdFor(object({ spec }, { required: ["spec"] }), { group, version });
  const { changes } = await diffOf(crd(before), crd(after));
  const specs = Array.from({ length: 60 }, () => randomValue(random, before)).filter((spec) => spec !== null);
  const breaks = new Set(changes.flatMap((change) => change.breaks));
  return { group, before, after, crd, specs, changes, breaks };
}

const pairs = (await Promise.all(Array.from({ length: count }, (_, index) => randomPair(index)))).filter(
  ({ before, after }) => JSON.stringify(before) !== JSON.stringify(after),
);

type Pair = (typeof pairs)[number];

const manifest = ({ group }: Pair, spec: unknown) => ({
  apiVersion: `${group}/v1`,
  kind: "Thing",
  metadata: { name: "a" },
  spec,
});
const explain = ({ before, after, changes }: Pair, evidence: unknown) =>
  JSON.stringify({ before, after, changes, evidence });

/** The spec as the schema stores it; undefined if it is refused, or has an unknown field. */
function validator(pair: Pair, schema: Schema) {
  const descriptor = { apiVersion: `${pair.group}/v1`, kind: "Thing", scope: "Namespaced", subresources: {} };
  const root = pair.crd(schema).spec.versions[0]!.schema.openAPIV3Schema;
  const validate = validatorFor(
    new SchemaTable([["Thing", JSON.stringify(root)]], engine, kubernetes).kind(descriptor as never, "Thing"),
  );
  return (spec: unknown) => (validate(manifest(pair, spec)).value as { spec: unknown } | undefined)?.spec;
}

/** Defaults may be added, but nothing may be lost. */
function holds(whole: any, part: any): boolean {
  if (typeof part !== "object" || part === null) return whole === part;
  return (
    typeof whole === "object" &&
    whole !== null &&
    Object.keys(part).every((key) => holds(whole[key], part[key]))
  );
}

/** The server takes no CRD with an invalid default, so such a pair says nothing. */
function hasSoundDefaults(pair: Pair, schema: Schema | boolean | undefined): boolean {
  if (typeof schema !== "object") return true;
  const children = [...Object.values(schema.properties ?? {}), schema.items, schema.additionalProperties];
  return (
    (schema.default == null || validator(pair, schema)(schema.default) !== undefined) &&
    children.every((child) => hasSoundDefaults(pair, child))
  );
}

const sound = pairs.filter(
  (pair) => hasSoundDefaults(pair, pair.before) && hasSoundDefaults(pair, pair.after),
);

/** No pair that was called safe may fail. Many must have been called safe, and many of the others must fail. */
function expectAgreement(
  results: { pair: Pair; evidence: unknown }[],
  side: "code" | "objects",
  share: number,
) {
  const safe = results.filter(({ pair }) => !pair.breaks.has(side));
  const flagged = results.filter(({ pair }) => pair.breaks.has(side));
  expect(
    safe.flatMap(({ pair, evidence }) => (evidence === undefined ? [] : explain(pair, evidence))),
  ).toEqual([]);
  expect(safe.length).toBeGreaterThan(results.length / 4);
  expect(flagged.filter(({ evidence }) => evidence !== undefined).length).toBeGreaterThan(
    flagged.length * share,
  );
}

test("where no object is said to break, objects that were valid are valid and whole", () => {
  const results = sound.map((pair) => {
    const [before, after] = [validator(pair, pair.before), validator(pair, pair.after)];
    return {
      pair,
      evidence: pair.specs.find((spec) => holds(before(spec), spec) && !holds(after(spec), spec)),
    };
  });
  expectAgreement(results, "objects", 0.3);
});

/** Every expression that reads a field, with the fields of the object that it gives. */
function* reads(schema: Schema, steps: string): Generator<[steps: string, schema: Schema]> {
  yield [steps, schema];
  const { properties = {}, items, additionalProperties: values } = schema;
  for (const [name, field] of Object.entries(properties)) yield* reads(field, `${steps}!.${name}`);
  if (items) yield* reads(items, `${steps}![0]`);
  if (typeof values === "object") yield* reads(values, `${steps}!["key"]`);
  if (schema.type === "object" && schema["x-kubernetes-preserve-unknown-fields"])
    yield [`${steps}!["key"]`, {}];
}

/** Compiles against the old code by construction: it takes each expected type from there. */
function program(pair: Pair, side: string, exported: string[]): string {
  const isValid = validator(pair, pair.before);
  const objects = pair.specs.filter((spec) => holds(isValid(spec), spec)).slice(0, 12);
  const lines = [...reads(pair.before, ".spec")].flatMap(
    ([steps, { properties = {}, oneOf, anyOf, not }]) => {
      const fields = (oneOf ?? anyOf ?? not) ? Object.keys(properties) : [];
      const narrowed = (root: string, absent: string[], field: string) =>
        `(() => { const x = ${root}${steps}!; ${absent.map((name) => `if (x.${name} !== undefined) throw 0;`).join(" ")} return x.${field}; })()`;
      return [
        ...["written", "stored"].map((form) => `read(old.${form}${steps})(now.${form}${steps});`),
        ...fields.map((field) => {
          const others = fields.filter((other) => other !== field);
          return `read(${narrowed("old.written", others, field)})(${narrowed("now.written", others, field)});`;
        }),
      ];
    },
  );
  return [
    `import type * as Old from "./before/${pair.group}/v1/index.js";`,
    `import type { ${exported.join(", ")} } from "./${side}/${pair.group}/v1/index.js";`,
    "declare const old: { written: Old.Thing; stored: Old.StoredThing };",
    "declare const now: { written: Thing; stored: StoredThing };",
    // A new enum value is allowed to surprise a reader.
    "type Wide<T> = T extends string ? string : T extends number ? number : T extends object ? object : T;",
    "declare function read<T>(old: T): (now: Wide<T>) => void;",
    ...lines,
    ...objects.map((spec) => `(${JSON.stringify(manifest(pair, spec))}) satisfies Thing;`),
  ].join("\n");
}

test("where no code is said to break, a program that reads and writes every field still compiles", async () => {
  const sample = sound.slice(0, count / 6);
  const folder = scratch();
  const generate = async (side: "before" | "after") => {
    const model = await modelOf(...sample.map((pair) => pair.crd(pair[side])));
    const emitted = emitClientset(
      model,
      { header: "", importExtension: ".js", kubernetes },
      new Diagnostics(),
    ).files;
    const texts = Object.fromEntries(emitted.map(({ path, text }) => [path, text]));
    writeFiles(`${folder}/${side}`, texts);
    return texts;
  };
  const [files] = [await generate("before"), await generate("after")];
  for (const pair of sample) {
    const names = files[`${pair.group}/v1/things.ts`]!.match(/(?<=^export (?:interface|type) )\w+/gm)!;
    for (const side of ["before", "after"])
      writeFiles(folder, { [`${side}-${pair.group}.ts`]: program(pair, side, [...names, "StoredThing"]) });
  }
  const errors = await compile(folder, { include: ["*.ts"], compilerOptions: { skipLibCheck: true } });
  expect(errors.filter(({ file }) => !/^(before|after)-g/.test(file))).toEqual([]);
  // A statement that never compiled, such as a narrowing that nothing satisfies, is no part of the program.
  const neverCompiled = new Set(errors.map(({ file, line }) => `${file}:${line}`));
  const results = sample.map((pair) => ({
    pair,
    evidence: errors.find(
      ({ file, line }) =>
        file === `after-${pair.group}.ts` && !neverCompiled.has(`before-${pair.group}.ts:${line}`),
    ),
  }));
  expectAgreement(results, "code", 0.6);
});
