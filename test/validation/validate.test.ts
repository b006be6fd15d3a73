import { readdirSync } from "node:fs";
import { basename, join } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { validateBarn, validateManor } from "../../generated-samples/crd/gen/farm.example.com/v1/schemas.js";
import { Diagnostics } from "../../src/generator/common/diagnostics.js";
import { type KindSchema, validatorFor } from "../../src/schema/public.js";
import { readDocuments } from "../../src/generator/sources/documents/read.js";
import { compile } from "../support/compile.js";
import { crdFor, integer, object, text, withSpec } from "../support/crds.js";
import { emit, generateInScratch, root, sampleCrds, scratch, writeFiles } from "../support/generate.js";

const manor = (spec: object, rest: object = {}) => ({
  apiVersion: "farm.example.com/v1",
  kind: "Manor",
  metadata: { name: "web" },
  spec,
  ...rest,
});
const summary = (faults: readonly { path: string; reason: string }[]) =>
  faults.map(({ path, reason }) => `${path} ${reason}`).sort();

async function validatorOf(schema: object) {
  const folder = scratch({ "crd.json": JSON.stringify(crdFor(schema)) });
  const { load } = await generateInScratch({ inputs: [join(folder, "crd.json")] }, folder);
  const { validateThing } = await load("test.example.com/v1/schemas.ts");
  return (spec: unknown) =>
    validateThing({ apiVersion: "test.example.com/v1", kind: "Thing", metadata: { name: "t" }, spec });
}

test("a valid value comes back as a defaulted copy", () => {
  const given = manor({ image: "x", expose: null, quotaBytes: undefined });
  const before = structuredClone(given);
  expect(validateManor(given)).toEqual({
    valid: true,
    value: manor({ image: "x", size: 1 }),
    faults: [],
    warnings: [],
    celEvaluated: true,
    unevaluatedRules: [],
  });
  expect(given).toEqual(before);
});

test("only a valid result has a typed value", async () => {
  const use = (statement: string) =>
    `import { validateManor } from "./gen/farm.example.com/v1/schemas.js";
    const result = validateManor(JSON.parse("") as unknown);
    ${statement}`;
  const { folder } = await generateInScratch({ inputs: [sampleCrds] });
  writeFiles(folder, {
    "checked.ts": use("export const image: string = result.valid ? result.value.spec.image : '';"),
    "unchecked.ts": use("export const image: string = result.value.spec.image;"),
  });
  expect((await compile(folder)).map(({ file }) => basename(file))).toEqual(["unchecked.ts"]);
});

test("every fault is reported, with its path", () => {
  const ports = [{ port: 1, targetPort: true }, { port: 1 }, {}];
  const result = validateManor(
    manor({ szie: 1, expose: "No", ports }, { kind: "Barn", metadata: { labels: { a: "!" } } }),
  );
  expect(result.valid).toBe(false);
  expect(summary(result.faults)).toEqual([
    "kind FieldValueInvalid",
    "metadata.labels FieldValueInvalid",
    "metadata.name FieldValueRequired",
    "spec.expose FieldValueNotSupported",
    "spec.image FieldValueRequired",
    "spec.ports[0].targetPort FieldValueTypeInvalid",
    "spec.ports[1] FieldValueDuplicate",
    "spec.ports[2].port FieldValueRequired",
    "spec.szie FieldUnknown",
  ]);
});

test("unknown fields can be dropped instead", () => {
  const result = validateManor(manor({ image: "x", szie: 1 }), { unknownFields: "drop" });
  expect([result.value?.spec, summary(result.warnings)]).toEqual([
    { image: "x", size: 1 },
    ["spec.szie FieldUnknown"],
  ]);
});

test("a status that a create would ignore is kept only if it is sound", () => {
  expect(validateManor(manor({ image: "x" }, { status: { replicas: 1 } })).value?.status).toEqual({
    replicas: 1,
  });
  const faulty = manor({ image: "x" }, { status: { replicas: "1" } });
  const { value, warnings } = validateManor(faulty);
  expect([value, summary(warnings)]).toEqual([
    manor({ image: "x", size: 1 }),
    ["status.replicas FieldValueTypeInvalid"],
  ]);
  expect(validateManor(faulty, { faultyStatus: "refuse" }).faults).toEqual(warnings);
});

test("no value makes a validator throw", () => {
  const loop: Record<string, unknown> = {};
  loop["self"] = loop;
  const deep = JSON.parse(`${'{"a":'.repeat(2000)}1${"}".repeat(2000)}`);
  for (const value of [
    undefined,
    null,
    1,
    "text",
    [],
    loop,
    deep,
    manor({ image: "x", size: NaN }),
    () => {},
  ]) {
    expect(validateManor(value).valid).toBe(false);
  }
  const field = fc.constantFrom(
    "name",
    "labels",
    "annotations",
    "finalizers",
    "ownerReferences",
    "generateName",
    "generation",
  );
  const anyField = fc.tuple(field, fc.anything(), fc.anything());
  fc.assert(
    fc.property(anyField, ([key, value, spec]) => {
      const { valid, faults } = validateBarn({
        apiVersion: "farm.example.com/v1",
        kind: "Barn",
        metadata: { [key]: value },
        spec,
      });
      return valid === (faults.length === 0);
    }),
    { seed: 1, numRuns: 500 },
  );
});

test("hostile names and text stay data", async () => {
  const quoted = "'\"\\\u2028`${x}*/";
  const fields = Object.fromEntries([
    ["__proto__", { ...object({ polluted: { ...integer, default: 1 } }), default: {} }],
    ["constructor", text],
    ["$ref", { ...text, enum: [quoted] }],
    ["description", integer],
  ]);
  const validate = await validatorOf(withSpec(fields, { required: ["constructor"] }));
  expect(summary(validate({ toString: 1, description: "" }).faults)).toEqual([
    "spec.constructor FieldValueRequired",
    "spec.description FieldValueTypeInvalid",
    "spec.toString FieldUnknown",
  ]);
  const { value } = validate({ constructor: "c", $ref: quoted });
  expect(JSON.stringify(value.spec)).toContain('"__proto__":{"polluted":1}');
  expect({}).not.toHaveProperty("polluted");
});

test("built-in kinds, whose schemas refer to each other, are read as Go reads them", async () => {
  const { load } = await generateInScratch({ builtin: ["core/v1", "apiextensions.k8s.io/v1"] });
  const { validatePod, validateSecret } = await load("core/v1/schemas.ts");
  const pod = (container: object) => ({
    apiVersion: "v1",
    kind: "Pod",
    metadata: { name: "p" },
    spec: { containers: [container] },
  });
  const env = [{ name: "A" }, { name: "A" }];
  expect(validatePod(pod({ name: "c", env, resources: { limits: { cpu: 0.5 } } })).faults).toEqual([]);
  expect(summary(validatePod(pod({ ports: [{ containerPort: 2 ** 31 }] })).faults)).toEqual([
    "spec.containers[0].name FieldValueRequired",
    "spec.containers[0].ports[0].containerPort FieldValueTypeInvalid",
  ]);
  const secret = {
    apiVersion: "v1",
    kind: "Secret",
    metadata: { name: "s" },
    data: { empty: "", plain: "not base64" },
  };
  expect(summary(validateSecret(secret).faults)).toEqual(["data.plain FieldValueTypeInvalid"]);
  const { validateCustomResourceDefinition } = await load("apiextensions.k8s.io/v1/schemas.ts");
  expect(
    summary(validateCustomResourceDefinition(crdFor(withSpec({ a: { tpye: "string" } }))).faults),
  ).toEqual(["spec.versions[0].schema.openAPIV3Schema.properties.spec.properties.a.tpye FieldUnknown"]);
});

test("a schemas module has no prose, has each shape once, and no client imports it", async () => {
  const shape = (description: string) =>
    object({ first: text, second: text, third: text, uncommon: text }, { description });
  const folder = scratch({
    "crd.json": JSON.stringify(crdFor(withSpec({ a: shape("Some prose"), b: shape("Other prose") }))),
  });
  const { files } = await emit({ inputs: [join(folder, "crd.json"), sampleCrds] });
  const module = files["test.example.com/v1/schemas.ts"]!;
  expect([module.includes("prose"), module.split("uncommon").length - 1]).toEqual([false, 1]);
  const importers = Object.keys(files).filter((path) => /schemas\.js|kgen\/validation/.test(files[path]!));
  expect(importers.filter((path) => !path.endsWith("schemas.ts"))).toEqual([]);
});

describe.each(
  readdirSync(join(root, "test/cases"), { withFileTypes: true }).filter((entry) => entry.isDirectory()),
)("the case $name", ({ name }) => {
  test("gives its verdicts", async () => {
    const folder = join(root, "test/cases", name);
    const { schemas } = await (
      await generateInScratch({ inputs: [join(folder, "crd.yaml")] })
    ).load("schemas.ts");
    for (const [file, expected] of [
      ["accept.yaml", true],
      ["reject.yaml", false],
    ] as const) {
      const documents = await readDocuments(join(folder, file), root, new Diagnostics());
      expect(documents).not.toEqual([]);
      for (const { value } of documents as { value: any }[]) {
        const schema = (schemas as KindSchema[]).find(
          ({ descriptor }) => descriptor.apiVersion === value.apiVersion && descriptor.kind === value.kind,
        );
        // An object of a version that is not served has no validator to accept it.
        const result = schema && validatorFor(schema)(value);
        expect(result?.valid ?? false, JSON.stringify([value, result?.faults])).toBe(expected);
      }
    }
  });
});
