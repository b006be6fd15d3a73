import { describe, expect, test } from "vitest";
import { type Api, compareApis } from "../../src/generator/diff/index.js";
import { resolveModel } from "../../src/generator/sources/resolved-model.js";
import { crdFor, integer, object, text, withSpec } from "../support/crds.js";
import { diffOf, modelOf, verdictsOf } from "./support.js";

const list = (items: object, rest: object = {}) => ({ type: "array", items, ...rest });
const map = (values: object) => ({ type: "object", additionalProperties: values });
const open = { "x-kubernetes-preserve-unknown-fields": true };
const rules = (...texts: string[]) => ({ "x-kubernetes-validations": texts.map((rule) => ({ rule })) });
const either = (...names: string[]) => names.map((name) => ({ required: [name] }));
const keyed = (...keys: string[]) => ({
  "x-kubernetes-list-type": "map",
  "x-kubernetes-list-map-keys": keys,
});
const ab = { a: text, b: text };
const row = object(ab, { required: ["a", "b"] });
const intOrString = { "x-kubernetes-int-or-string": true };

/** As a TypeScript package's tagged union is written: each member has the field that its tag names. */
const tagged = (names: string[], needed = names) =>
  object(
    { type: { ...text, enum: names }, ...Object.fromEntries(names.map((name) => [name, text])) },
    {
      required: ["type"],
      oneOf: names.map((name) => ({
        properties: { type: { enum: [name] } },
        required: ["type", ...needed.filter((other) => other === name)],
        not: { anyOf: either(...names.filter((other) => other !== name)) },
      })),
    },
  );

/** The old schema of `spec.x`, the new one, and the verdicts with `spec.x` left off their paths. */
const CASES: Record<string, [before: object, after: object, ...verdicts: string[]]> = {
  "an optional field": [object({ a: text }), object(ab), ".b: minor"],
  "a first field": [object({}), object({ a: text }), ".a: minor"],
  "a required field": [object({ a: text }), object(ab, { required: ["b"] }), ".b: major code objects"],
  "a required field with a default": [
    object({}),
    object({ a: { ...text, default: "a" } }, { required: ["a"] }),
    ".a: minor",
  ],
  "a field removed": [object(ab), object({ a: text }), ".b: major code objects"],
  "a field with a dot": [object({ "a.b": text }), object({}), '["a.b"]: major code objects'],
  "a field named as a member of Object": [object({}), object({ constructor: text }), ".constructor: minor"],
  "a field made optional": [object(ab, { required: ["a"] }), object(ab), ".a: major code"],
  "a field made required": [object(ab), object(ab, { required: ["a"] }), ".a: major code objects"],
  "a type": [text, integer, ": major code objects"],
  "integer to number": [integer, { type: "number" }, ": minor"],
  "number to integer": [{ type: "number" }, integer, ": major objects"],
  "string to int-or-string": [text, intOrString, ": major code"],
  "int-or-string to string": [intOrString, text, ": major code objects"],
  "int-or-string spelt out": [intOrString, { ...intOrString, anyOf: [integer, text] }],
  "a list's items": [list(text), list(integer), "[]: major code objects"],
  "a map's values": [map(text), map(integer), "{}: major code objects"],
  "nullable added": [text, { ...text, nullable: true }, ": major code"],
  "nullable removed": [{ ...text, nullable: true }, text, ": major code objects"],
  "an enum value added": [{ ...text, enum: ["a"] }, { ...text, enum: ["b", "a"] }, ": minor"],
  "an enum value removed": [{ ...text, enum: ["a", "b"] }, { ...text, enum: ["a"] }, ": major code objects"],
  "an enum reordered": [
    { ...text, enum: ["a", "b"] },
    { ...text, enum: ["b", "a"] },
  ],
  "an enum introduced": [text, { ...text, enum: ["a"] }, ": major code objects"],
  "an enum lifted": [{ ...text, enum: ["a"] }, text, ": major code"],
  "a default added": [text, { ...text, default: "a" }, ": minor"],
  "a default changed": [{ ...text, default: "a" }, { ...text, default: "b" }, ": major"],
  "a default removed": [{ ...text, default: "a" }, text, ": major code"],
  "the default of a required field removed": [
    object({ a: { ...text, default: "a" } }, { required: ["a"] }),
    object({ a: text }, { required: ["a"] }),
    ".a: major code objects",
  ],
  "a default that a rule sees": [
    object(ab, rules("has(self.a) != has(self.b)")),
    object({ ...ab, a: { ...text, default: "a" } }, rules("has(self.a) != has(self.b)")),
    ".a: major objects",
  ],
  "a default that maxProperties counts": [
    object(ab, { maxProperties: 0 }),
    object({ ...ab, a: { ...text, default: "a" } }, { maxProperties: 0 }),
    ".a: major objects",
  ],
  "a maximum made exclusive": [
    { type: "number", maximum: 5 },
    { type: "number", maximum: 5, exclusiveMaximum: true },
    ": major objects",
  ],
  "an integer's minimum respelt": [
    { ...integer, minimum: 1 },
    { ...integer, minimum: 0, exclusiveMinimum: true },
  ],
  "a minLength of 0": [text, { ...text, minLength: 0 }],
  "a length that the enum meets": [
    { ...text, enum: ["ab"] },
    { ...text, enum: ["ab"], maxLength: 2 },
    ": minor",
  ],
  "a bound moved under allOf": [
    { ...integer, maximum: 5 },
    { ...integer, allOf: [{ maximum: 9 }, { maximum: 5 }] },
  ],
  "allOf bounds one key of a map": [
    { type: "object", additionalProperties: integer },
    { type: "object", additionalProperties: integer, allOf: [{ properties: { a: { maximum: 5 } } }] },
    ": major objects",
  ],
  "allOf bounds a field that is pruned": [
    { type: "object" },
    { type: "object", allOf: [{ properties: { a: { maximum: 5 } } }] },
    ": minor",
  ],
  "a finer multipleOf": [{ ...integer, multipleOf: 4 }, { ...integer, multipleOf: 2 }, ": minor"],
  "a coarser multipleOf": [{ ...integer, multipleOf: 2 }, { ...integer, multipleOf: 4 }, ": major objects"],
  "a pattern added": [text, { ...text, pattern: "^a" }, ": major objects"],
  "a pattern changed": [{ ...text, pattern: "^a" }, { ...text, pattern: "^b" }, ": major objects"],
  "a pattern removed": [{ ...text, pattern: "^a" }, text, ": minor"],
  "a format added": [text, { ...text, format: "date-time" }, ": major objects"],
  "a format removed": [{ ...text, format: "uuid" }, text, ": minor"],
  "a format that no server checks": [text, { ...text, format: "password" }, ": patch"],
  "int32 to int64": [{ ...integer, format: "int32" }, { ...integer, format: "int64" }, ": minor"],
  "int64 to int32": [{ ...integer, format: "int64" }, { ...integer, format: "int32" }, ": major objects"],
  "a list made a set": [list(text), list(text, { "x-kubernetes-list-type": "set" }), ": major objects"],
  "a list said to be atomic": [list(text), list(text, { "x-kubernetes-list-type": "atomic" })],
  "a keyed list made atomic": [list(row, keyed("a")), list(row), ": major"],
  "a list key added": [list(row, keyed("a")), list(row, keyed("a", "b")), ": major"],
  "a list key removed": [list(row, keyed("a", "b")), list(row, keyed("a")), ": major objects"],
  "a map made atomic": [map(text), { ...map(text), "x-kubernetes-map-type": "atomic" }, ": major"],
  "a map said to be granular": [map(text), { ...map(text), "x-kubernetes-map-type": "granular" }],
  "an object opened": [object(ab), object(ab, open), ": minor"],
  "an object closed": [object(ab, open), object(ab), ": major code objects"],
  "a field declared in an open object": [
    object({ a: text }, open),
    object(ab, open),
    ".b: major code objects",
  ],
  "a field undeclared in an open object": [object(ab, open), object({ a: text }, open), ".b: major code"],
  "an embedded resource": [
    object({}, open),
    object({}, { ...open, "x-kubernetes-embedded-resource": true }),
    ...[".apiVersion", ".kind", ".metadata"].map((path) => `${path}: major code objects`),
  ],
  "a oneOf introduced": [object(ab), object(ab, { oneOf: either("a", "b") }), ": major code objects"],
  "a oneOf reordered": [object(ab, { oneOf: either("a", "b") }), object(ab, { oneOf: either("b", "a") })],
  "a oneOf lifted": [object(ab, { oneOf: either("a", "b") }), object(ab), ": major code"],
  "a oneOf with a new field": [
    object(ab, { oneOf: either("a", "b") }),
    object({ ...ab, c: text }, { oneOf: either("a", "b", "c") }),
    ": major code",
    ".c: minor",
  ],
  "an anyOf of values widened": [
    { ...text, anyOf: [{ pattern: "a" }] },
    { ...text, anyOf: [{ pattern: "a" }, { pattern: "b" }] },
    ": minor",
  ],
  "an anyOf of values narrowed": [
    { ...text, anyOf: [{ pattern: "a" }, { pattern: "b" }] },
    { ...text, anyOf: [{ pattern: "a" }] },
    ": major objects",
  ],
  "a tagged union with a new member": [
    tagged(["a", "b"]),
    tagged(["a", "b", "c"], ["a", "b"]),
    ": minor",
    ".c: minor",
    ".type: minor",
  ],
  "a member of a tagged union that needs its field": [
    tagged(["a", "b"], ["a"]),
    tagged(["a", "b"]),
    ": major code objects",
  ],
  "a rule with one more way to pass": [
    { ...integer, ...rules("self > 9 || self < 0") },
    { ...integer, ...rules("self > 9 || self == 5 || self < 0") },
    ": minor",
  ],
  "a rule loosened inside": [
    { ...integer, ...rules("self < 0 || (self > 2 && self == 5)") },
    { ...integer, ...rules("self < 0 || (self > 2 && (self == 5 || self == 6))") },
    ": minor",
  ],
  "a rule that no longer waits for an update": [
    { ...integer, ...rules("self > 0 && self == oldSelf") },
    { ...integer, ...rules("self > 0") },
    ": major objects",
    ": minor",
  ],
  "a free value given a schema": [open, row, ": major code objects"],
  "a rule that became a condition": [
    { ...integer, ...rules("self > 9") },
    { ...integer, ...rules("self > 9 || self < 0 ? false : true") },
    ": major objects",
    ": minor",
  ],
  "a pattern that the enum meets": [
    { ...text, enum: ["ab"] },
    { ...text, enum: ["ab"], pattern: "^a" },
    ": minor",
  ],
  "a pattern that the enum fails": [
    { ...text, enum: ["ab", "b"] },
    { ...text, enum: ["ab", "b"], pattern: "^a" },
    ": major objects",
  ],
  "a not": [text, { ...text, not: { pattern: "a" } }, ": major objects"],
  "a rule added": [integer, { ...integer, ...rules("self > 0") }, ": major objects"],
  "a rule removed": [{ ...integer, ...rules("self > 0") }, integer, ": minor"],
  "rules respelt": [
    { ...text, ...rules("self != 'a'", "true") },
    { ...text, ...rules("true", 'self\n  !="a" // why') },
  ],
  "a space in a rule's string": [
    { ...text, ...rules("self != 'a b'") },
    { ...text, ...rules("self != 'a  b'") },
    ": major objects",
    ": minor",
  ],
  "a rule's message": [
    { ...text, ...rules("true") },
    { ...text, "x-kubernetes-validations": [{ rule: "true", message: "m" }] },
    ": patch",
  ],
  "a rule about a new field": [
    object({ a: text }),
    object(ab, rules("!(has(self.a) && has(self.b))")),
    ": minor",
    ".b: minor",
  ],
  "a rule that needs a new field": [
    object({ a: text }),
    object(ab, rules("!has(self.a) || has(self.b)")),
    ": major objects",
    ".b: minor",
  ],
  "a rule about a new enum value": [
    object({ a: { ...text, enum: ["x"] }, b: text }, { required: ["a"] }),
    object(
      { a: { ...text, enum: ["x", "y"] }, b: text },
      { required: ["a"], ...rules("self.a == 'y' ? has(self.b) : true") },
    ),
    ": minor",
    ".a: minor",
  ],
  "integers made numbers under a rule": [
    object({ a: integer }, rules("self.a / self.a == self.a")),
    object({ a: { type: "number" } }, rules("self.a / self.a == self.a")),
    ".a: major objects",
    ".a: minor",
  ],
  "integers made numbers beside a rule": [
    object({ a: integer, b: text }, rules("has(self.a) || self.b == 'a'")),
    object({ a: { type: "number" }, b: text }, rules("has(self.a) || self.b == 'a'")),
    ".a: minor",
  ],
  "a format dropped under its own rule": [
    { ...text, format: "date-time", ...rules("self >= oldSelf") },
    { ...text, ...rules("self >= oldSelf") },
    ": major objects",
    ": minor",
  ],
  "a format respelt under a rule": [
    { ...text, format: "date-time", ...rules("self >= oldSelf") },
    { ...text, format: "datetime", ...rules("self >= oldSelf") },
    ": major objects",
    ": patch",
  ],
  "a format dropped in objects that a rule compares whole": [
    list(object({ a: { ...text, format: "duration" } }), rules("self.all(x, self.all(y, x == y))")),
    list(object({ a: text }), rules("self.all(x, self.all(y, x == y))")),
    "[].a: major objects",
    "[].a: minor",
  ],
  "a default in objects that a rule compares whole": [
    object({ a: object(ab), b: object(ab) }, rules("self.a != self.b")),
    object({ a: object({ ...ab, c: { ...text, default: "c" } }), b: object(ab) }, rules("self.a != self.b")),
    ".a.c: major objects",
  ],
  "a default beside what a rule reads, in a list that cannot change": [
    list(object({ a: text }), rules("self.all(x, x.a != '') && size(self) > 0", "self == oldSelf")),
    list(
      object({ a: text, b: { ...text, default: "b" } }),
      rules("self.all(x, x.a != '') && size(self) > 0", "self == oldSelf"),
    ),
    "[].b: minor",
  ],
  "a maximum raised past int64": [
    { ...integer, maximum: 5 },
    { ...integer, maximum: 2 ** 63 },
    ": major objects",
    ": minor",
  ],
  "a maximum raised past int32": [
    { ...integer, format: "int32", maximum: 5 },
    { ...integer, format: "int32", maximum: 2 ** 32 },
    ": major objects",
    ": minor",
  ],
  "a default beyond 2^53": [
    { ...integer, default: 9007199254740993n },
    { ...integer, default: 9007199254740992n },
    ": major",
  ],
  "unknown fields refused": [object({}), object({}, { additionalProperties: false }), ": major objects"],
  "a keyword of the future": [text, { ...text, "x-kubernetes-immutable": true }, ": major"],
  "one that stays": [{ ...text, future: [1] }, { ...text, future: [1], title: "a" }, ": patch"],
  "one in a list's items": [list({ ...text, const: "a" }), list({ ...text, const: "b" }), "[]: major"],
  "one in an alternative": [{ ...text, not: { const: "a" } }, { ...text, not: {} }, ": major"],
  "one in a rule": [
    { ...text, ...rules("true") },
    { ...text, "x-kubernetes-validations": [{ rule: "true", onDelete: true }] },
    ": major",
  ],
  "a description": [text, { ...text, description: "Words." }, ": patch"],
};

describe("a schema", () => {
  const verdicts = async (before: object, after: object) =>
    verdictsOf(await diffOf(crdFor(withSpec({ x: before })), crdFor(withSpec({ x: after })))).map((line) =>
      line.replace("spec.x", ""),
    );

  test.each(Object.entries(CASES))("%s", async (_, [before, after, ...expected]) => {
    expect(await verdicts(before, after)).toEqual(expected);
    expect(await verdicts(after, structuredClone(after))).toEqual([]);
  });

  test.each([
    [integer, "minimum", "maximum"],
    [text, "minLength", "maxLength"],
    [list(text), "minItems", "maxItems"],
    [map(text), "minProperties", "maxProperties"],
  ])("the bounds of %o", async (schema, least, most) => {
    const bounded = (key: string, value: number) => ({ ...schema, [key]: value });
    for (const [loose, tight] of [
      [bounded(least, 2), bounded(least, 3)],
      [bounded(most, 3), bounded(most, 2)],
      [schema, bounded(least, 1)],
      [schema, bounded(most, 0)],
    ] as const) {
      expect([await verdicts(loose, tight), await verdicts(tight, loose)]).toEqual([
        [": major objects"],
        [": minor"],
      ]);
    }
  });

  test("the header is the same however it is written, but for constraints", async () => {
    const written = object(
      { apiVersion: { ...text, description: "a" }, kind: text, metadata: { type: "object" } },
      { required: ["metadata"] },
    );
    expect(await diffOf(crdFor(object({})), crdFor(written))).toEqual({ bump: "none", changes: [] });
    const short = object({ metadata: object({ name: { ...text, maxLength: 5 } }) });
    expect(verdictsOf(await diffOf(crdFor(written), crdFor(short)))).toEqual([
      "metadata.name: major objects",
    ]);
  });

  test("$ref is another spelling, and a type that holds itself is compared once", async () => {
    const port = object({ port: integer });
    const byReference = { ...withSpec({ a: { $ref: "#/definitions/Port" } }), definitions: { Port: port } };
    expect((await diffOf(crdFor(withSpec({ a: port })), crdFor(byReference))).bump).toBe("none");
    const tree = (size: object) =>
      crdFor({
        ...withSpec({ root: { $ref: "#/definitions/Node" } }),
        definitions: { Node: object({ size, children: list({ $ref: "#/definitions/Node" }) }) },
      });
    expect(verdictsOf(await diffOf(tree(integer), tree(text)))).toEqual([
      "spec.root.size: major code objects",
    ]);
  });

  test("types with more paths than could be listed are still judged", async () => {
    const ladder = async (leaf: object) => {
      const { kinds } = await modelOf(crdFor(object({})));
      const rung = (index: number) => ({ $ref: `a.T${index}` });
      const types = Array.from({ length: 41 }, (_, index) => {
        const schema = object(index === 40 ? { leaf } : { l: rung(index + 1), r: rung(index + 1) });
        return [`a.T${index}`, { name: `T${index}`, package: "a", schema }] as const;
      });
      return {
        model: resolveModel({
          kinds: [{ ...kinds[0], crdVersions: undefined, schema: object({ top: rung(0) }) }],
          types: new Map(types),
        }),
      } as Api;
    };
    expect(compareApis(await ladder(text), await ladder(text)).bump).toBe("none");
    const { changes } = compareApis(await ladder(text), await ladder(integer));
    expect(changes.map(({ breaks }) => breaks.join())).toEqual(Array(1000).fill("code,objects"));
  });
});

describe("a kind", () => {
  const base = () => crdFor(withSpec({ a: text, n: integer })) as any;
  const scale = { specReplicasPath: ".spec.n", statusReplicasPath: ".status.n" };
  const version = (fields: object) => (spec: any) => Object.assign(spec.versions[0], fields);
  const names = (fields: object) => (spec: any) => Object.assign(spec.names, fields);

  test.each<[string, (spec: any) => unknown, string, string]>([
    [
      "a version",
      (spec) => spec.versions.push({ ...spec.versions[0], name: "v2", storage: false }),
      "minor",
      "major code objects",
    ],
    [
      "an unserved version",
      (spec) => spec.versions.push({ ...spec.versions[0], name: "v2", served: false }),
      "patch",
      "patch",
    ],
    ["serving", version({ served: false }), "major code objects", "minor"],
    ["the scope", (spec) => (spec.scope = "Cluster"), "major code objects", "major code objects"],
    ["a status subresource", version({ subresources: { status: {} } }), "minor", "major code"],
    ["a scale subresource", version({ subresources: { scale } }), "major objects", "major code"],
    ["a selectable field", version({ selectableFields: [{ jsonPath: ".spec.a" }] }), "minor", "major code"],
    [
      "a printer column",
      version({ additionalPrinterColumns: [{ name: "A", type: "string", jsonPath: ".spec.a" }] }),
      "patch",
      "patch",
    ],
    ["a deprecation", version({ deprecated: true, deprecationWarning: "use v2" }), "patch", "patch"],
    ["a short name", names({ shortNames: ["th"] }), "patch", "major"],
    ["a category", names({ categories: ["all"] }), "patch", "major"],
    ["an unknown key of the spec", (spec) => (spec.future = {}), "major", "major"],
    ["an unknown key of the names", names({ future: "a" }), "major", "major"],
    ["an unknown key of a version", version({ future: false }), "major", "major"],
    ["an unknown subresource", version({ subresources: { future: {} } }), "major", "major"],
    ["the singular", names({ singular: "other" }), "major", "major"],
  ])("%s, there and back", async (_, edit, there, back) => {
    const edited = base();
    edit(edited.spec);
    expect([verdictsOf(await diffOf(base(), edited)), verdictsOf(await diffOf(edited, base()))]).toEqual([
      [`: ${there}`],
      [`: ${back}`],
    ]);
  });

  test("the plural", async () => {
    expect(
      (await diffOf(base(), crdFor(withSpec({ a: text, n: integer }), { plural: "stuff" }))).changes,
    ).toMatchObject([
      { message: "plural changed from things to stuff", breaks: ["code", "objects"] },
      { message: "the accessor things() is now called stuff()", breaks: ["code"] },
    ]);
  });

  test("a kind comes and goes", async () => {
    const both = [base(), crdFor(object({}), { kind: "Other" })];
    const change = { kind: "test.example.com/v1/Other", path: "" };
    expect(await diffOf(base(), both)).toEqual({
      bump: "minor",
      changes: [{ ...change, message: "kind added", bump: "minor", breaks: [] }],
    });
    expect((await diffOf(both, base())).changes).toEqual([
      { ...change, message: "kind removed", bump: "major", breaks: ["code", "objects"] },
    ]);
  });
});

describe("a CRD", () => {
  const version = (name: string, schema: object, rest: object = {}) => ({
    name,
    served: true,
    storage: false,
    schema: { openAPIV3Schema: schema },
    ...rest,
  });
  const crd = (versions: object[], spec: object = {}, rest: object = {}) => {
    const base = crdFor({});
    return { ...base, spec: { ...base.spec, versions, ...spec }, ...rest };
  };
  const [full, lacking] = [withSpec(ab), withSpec({ a: text })];
  const [stored, hidden] = [{ storage: true }, { served: false }];
  const webhook = (service: object = {}, caBundle?: string) => ({
    conversion: {
      strategy: "Webhook",
      webhook: {
        conversionReviewVersions: ["v1"],
        clientConfig: { caBundle, service: { namespace: "a", name: "b", ...service } },
      },
    },
  });
  const inV1 = [version("v1", full, stored), version("v2", lacking)];
  const inV2 = [version("v1", full), version("v2", lacking, stored)];
  const only = (schema: object, rest: object = {}) => crd([version("v1", schema, { ...stored, ...rest })]);
  const scaled = (path: string) => ({
    subresources: { scale: { specReplicasPath: path, statusReplicasPath: ".status.n" } },
  });
  const counts = withSpec({ n: { ...integer, minimum: 0, maximum: 9 }, m: integer });
  const legacy = (schema: object, spec: object = {}) =>
    crd(
      [],
      { version: "v1", validation: { openAPIV3Schema: schema }, ...spec },
      { apiVersion: "apiextensions.k8s.io/v1beta1" },
    );

  test.each<[string, object, object, ...string[]]>([
    [
      "storage moves to a version that lacks a field",
      crd(inV1),
      crd(inV2),
      "v1 spec.b: major objects",
      "v2 : patch",
    ],
    ["storage moves to a version that has them all", crd(inV2), crd(inV1), "v1 : patch"],
    ["storage moves behind a webhook", crd(inV1, webhook()), crd(inV2, webhook()), "v2 : patch"],
    [
      "an unserved stored version loses a field",
      crd([version("v1", full), version("v2", full, { ...stored, ...hidden })]),
      crd([version("v1", full), version("v2", lacking, { ...stored, ...hidden })]),
      "v1 spec.b: major objects",
      "v2 spec.b: major objects",
    ],
    [
      "every version gains a field",
      crd([version("v1", lacking), version("v2", lacking, stored)]),
      crd([version("v1", full), version("v2", full, stored)]),
      "v1 spec.b: minor",
      "v2 spec.b: minor",
    ],
    ["a new version would erase a field", only(full), crd(inV1), "v2 spec.b: major objects", "v2 : minor"],
    ["a new version comes with a webhook", only(full), crd(inV1, webhook()), "v1 : minor", "v2 : minor"],
    ["the webhook goes", crd(inV1, webhook()), crd(inV1), "v1 : major", "v2 spec.b: major objects"],
    ["the webhook moves", crd(inV1, webhook()), crd(inV1, webhook({ name: "c" })), "v1 : major"],
    ["the webhook is respelt, with a CA", crd(inV1, webhook()), crd(inV1, webhook({ port: 443 }, "Y2E="))],
    ["no webhook is spelt out", crd(inV1), crd(inV1, { conversion: { strategy: "None" } })],
    [
      "the unserved stored version goes",
      crd([version("v1", full), version("v2", full, { ...stored, ...hidden })]),
      only(full),
      "v1 : patch",
      "v2 : major objects",
      "v2 : patch",
    ],
    [
      "a version goes that a cluster once stored",
      crd(
        [version("v1", full, stored), version("v2", full, hidden)],
        {},
        { status: { storedVersions: ["v1", "v2"] } },
      ),
      only(full),
      "v2 : major objects",
      "v2 : patch",
    ],
    [
      "a status becomes a subresource",
      only(object({ status: object(ab) })),
      only(object({ status: object(ab) }), { subresources: { status: {} } }),
      "v1 : major objects",
    ],
    ["a bounded count is scaled", only(counts), only(counts, scaled(".spec.n")), "v1 : minor"],
    [
      "another field is scaled",
      only(counts, scaled(".spec.n")),
      only(counts, scaled(".spec.m")),
      "v1 : major objects",
    ],
    ["pruning is turned on", legacy(full), only(full), "v1 : major objects", "v1 spec: major objects"],
    ["pruning was on already", legacy(full, { preserveUnknownFields: false }), only(full)],
    [
      "a field is declared where nothing is pruned",
      legacy(lacking),
      legacy(full),
      "v1 spec.b: major objects",
    ],
    ["its metadata changes", crd(inV1), crd(inV1, {}, { metadata: { annotations: { a: "b" } } })],
  ])("%s", async (_, before, after, ...expected) => {
    const diff = await diffOf(before, after);
    const lines = verdictsOf(diff).map((line, index) => `${diff.changes[index]!.kind.split("/")[1]} ${line}`);
    expect(lines).toEqual(expected);
  });

  test("the stored version counts though a filter leaves it out", async () => {
    const v1 = async (versions: object[]) => {
      const model = await modelOf(crd(versions));
      return { model: { ...model, kinds: model.kinds.slice(0, 1) } };
    };
    expect(verdictsOf(compareApis(await v1(inV1), await v1(inV2)))).toEqual(["spec.b: major objects"]);
  });
});

describe("generated names", () => {
  const thing = crdFor(withSpec({ tls: object({ ca: object({ a: text }) }) }));
  const broken = async (after: object[]) =>
    (await diffOf(thing, after)).changes.flatMap(({ path, message, breaks }) =>
      breaks.join() === "code" ? [`${path}: ${message}`] : [],
    );

  test("a shorter path takes a type's name", async () => {
    const after = crdFor(withSpec({ tls: object({ ca: object({ a: text }) }), tlsCa: object({ b: text }) }));
    expect(await broken([after])).toEqual([
      "spec.tls.ca: the type ThingSpecTlsCa is now called ThingSpecTlsCa_2",
    ]);
  });

  test("a new kind takes the name of a type, or of an export", async () => {
    expect(await broken([thing, crdFor(object({}), { kind: "ThingSpec" })])).toEqual([
      "spec: the type ThingSpec is now called ThingSpec_2",
    ]);
    expect(await broken([thing, crdFor(object({}), { kind: "ThingClient" })])).toEqual([
      ": the export ThingClient is now called ThingClient_2",
    ]);
  });

  test("a new group makes an accessor ambiguous, unless the config pins it", async () => {
    const after = [thing, crdFor(object({}), { group: "test.example.org" })];
    expect(await broken(after)).toEqual([": the accessor testV1() is now called testExampleComV1()"]);
    const overrides = { groups: { "test.example.org": "other" } };
    expect(
      compareApis({ model: await modelOf(thing), overrides }, { model: await modelOf(...after), overrides })
        .bump,
    ).toBe("minor");
  });

  test("a source renames a type", async () => {
    const named = (name: string) =>
      crdFor({
        ...withSpec({ a: { $ref: `#/definitions/${name}` } }),
        definitions: { [name]: object({ next: { $ref: `#/definitions/${name}` } }) },
      });
    expect((await diffOf(named("Port"), named("Socket"))).changes).toMatchObject([
      { path: "spec.a", message: "the type ThingPort is now called ThingSocket", breaks: ["code"] },
      { path: "spec.a.next" },
    ]);
  });
});
