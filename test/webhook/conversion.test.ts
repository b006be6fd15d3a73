import { Webhooks } from "kgen/controller";
import { checkConversion, ConversionLossError } from "kgen/testing";
import { beforeAll, describe, expect, test } from "vitest";
import { Barn } from "../../generated-samples/crd/gen/farm.example.com/v1/index.js";
import { Manor } from "../../generated-samples/operator/gen/farm.example.com/v1/index.js";
import { Manor as ManorV2 } from "../../generated-samples/operator/gen/farm.example.com/v2/index.js";
import { schemas as manorSchemas } from "../../generated-samples/operator/gen/schemas.js";
import { addManorConversion } from "../../generated-samples/operator/src/manor-conversion.js";
import { SchemaTable } from "../../src/schema/public.js";
import { conversionReview, listen, manor } from "./harness.js";

const versionOf = (version: string): any => ({
  ...Manor,
  version,
  apiVersion: `farm.example.com/${version}`,
  subresources: {},
});
const same = ({ spec }: any) => ({ spec });

async function converted(fromHub: (object: any) => unknown, object: object = manor()) {
  const { webhooks, post } = await listen();
  webhooks.conversion(Manor).spoke(ManorV2, { toHub: same, fromHub: fromHub as never });
  const { response, text } = await post("/convert", conversionReview("v2", [object]));
  return { text, object: response.convertedObjects?.[0], failure: response.result.message };
}

describe("conversion", () => {
  test("takes a list of mixed versions to any version, by way of the hub", async () => {
    const { webhooks, post } = await listen();
    addManorConversion(webhooks);
    webhooks.conversion(Manor).spoke(versionOf("v3"), {
      toHub: async ({ from }: any) => ({ spec: { image: from } }),
      fromHub: async ({ spec }) => ({ from: spec.image }) as never,
    });
    const as = (version: string, name: string, fields: object) => ({
      apiVersion: `farm.example.com/${version}`,
      kind: "Manor",
      metadata: { name, uid: name, labels: { a: "b" } },
      ...fields,
    });
    const objects = [
      as("v1", "a", { spec: { image: "1" } }),
      as("v2", "b", { spec: { container: { image: "2" } } }),
      as("v3", "c", { from: "3" }),
    ];
    expect((await post("/convert", conversionReview("v3", objects))).body).toEqual({
      apiVersion: "apiextensions.k8s.io/v1",
      kind: "ConversionReview",
      response: {
        uid: "u2",
        result: { status: "Success" },
        convertedObjects: [as("v3", "a", { from: "1" }), as("v3", "b", { from: "2" }), objects[2]],
      },
    });
    expect((await webhooks.convert(objects[2]!, ManorV2)).spec.container.image).toBe("3");
    expect((await post("/convert", conversionReview("v4", objects))).response.result).toEqual({
      status: "Failure",
      message: expect.stringMatching(
        /^cannot convert Manor "a" from v1 to v4: .* neither the hub nor a spoke/,
      ),
    });
    const barn = { ...objects[0], kind: "Barn" };
    expect((await post("/convert", conversionReview("v2", [barn]))).response.result.message).toContain(
      "v1 Barn",
    );
    expect((await post("/convert", conversionReview("v2", [null]))).code).toBe(400);
  });

  test("a converter may change labels and annotations, and no other metadata", async () => {
    const object = manor({}, { labels: { a: "b" }, annotations: { c: "d" }, finalizers: ["f"] });
    const changed = await converted(
      (v1) => ({ ...v1, metadata: { ...v1.metadata, labels: { x: "y" }, annotations: {} } }),
      object,
    );
    expect(changed.object).toEqual({
      ...manor({}, { labels: { x: "y" }, finalizers: ["f"] }),
      apiVersion: ManorV2.apiVersion,
    });
    const meddled = await converted((v1) => (v1.metadata.finalizers.pop(), same(v1)), object);
    expect(meddled.object.metadata).toEqual(object.metadata);
    expect((await converted(() => ({ metadata: { name: "other" } }))).failure).toContain(
      "but not metadata.name",
    );
  });

  test("an integer beyond 2^53 keeps its digits under another name", async () => {
    const { text } = await converted(
      ({ spec }) => ({ spec: { bytes: spec.quota, all: [spec.quota] } }),
      manor({ quota: 2n ** 63n - 1n }),
    );
    expect(text).toContain('{"bytes":9223372036854775807,"all":[9223372036854775807]}');
  });

  test("a failure names the object and the cause", async () => {
    expect((await converted(() => Promise.reject(new Error("no")))).failure).toBe(
      'cannot convert Manor "prod/web" from v1 to v2: no',
    );
    expect((await converted(() => {})).failure).toContain("returns the other version's fields");
    expect((await converted(() => (undefined as any).a)).failure).toContain("reading 'a'");
  });

  test.each<[string, (object: any) => unknown, object | undefined, unknown]>([
    ["an object", ({ spec }) => spec.container.image ?? "none", undefined, "none"],
    ["a list", ({ spec: { ports, extra } }) => [ports.map(String), extra], {}, [[], null]],
    ["a list that is spread", ({ spec }) => [...spec.ports], {}, []],
    ["a string", ({ spec }) => spec.image.split(":"), {}, [""]],
    ["the entries of a map", ({ spec }) => Object.entries(spec.labels), {}, []],
    [
      "each element's",
      ({ spec }) => spec.pods.map((pod: any) => pod.app.name ?? 0),
      { pods: [{}, { app: { name: 1 } }, {}] },
      [0, 1, 0],
    ],
    [
      "and not an optional one",
      ({ spec, status }) => [status ? "some" : "none", spec.size ?? 1],
      undefined,
      ["none", 1],
    ],
  ])("a required field that apply cut away reads as empty: %s", async (_, read, spec, expected) => {
    const { object } = await converted((v1) => ({ spec: { read: read(v1) } }), { ...manor(), spec });
    expect(object.spec).toEqual({ read: expected });
  });

  test("mistakes in registration are refused at once", () => {
    const webhooks = new Webhooks();
    const converters: any = { toHub: same, fromHub: same };
    const hub = webhooks.conversion(Manor).spoke(ManorV2, converters);
    expect(() => hub.spoke(ManorV2, converters)).toThrow("a spoke already");
    expect(() => hub.spoke(Barn, converters)).toThrow(
      "another version of it, unlike farm.example.com/v1 Barn",
    );
    expect(() => hub.spoke(versionOf("v3"), { toHub: same } as never)).toThrow("both toHub and fromHub");
    expect(() => webhooks.conversion(ManorV2)).toThrow("the hub of Manor is v1 already");
  });
});

describe("checkConversion", () => {
  const text = { type: "string" };
  /** Two versions with these specs, and converters of the spec. */
  function check(v1: object, v2: object, fromHub: (spec: any) => any, toHub = fromHub, options = {}) {
    const root = (spec: object) =>
      JSON.stringify({
        type: "object",
        required: ["spec"],
        properties: { spec: { type: "object", ...spec } },
      });
    const table = new SchemaTable([
      ["v1", root(v1)],
      ["v2", root(v2)],
    ]);
    const schemas = ["v1", "v2"].map((version) => table.kind(versionOf(version), version));
    const webhooks = new Webhooks();
    webhooks.conversion<any>(versionOf("v1")).spoke(versionOf("v2"), {
      toHub: ({ spec }: any) => ({ spec: toHub(spec) }),
      fromHub: ({ spec }: any) => ({ spec: fromHub(spec) }),
    });
    return checkConversion(webhooks, { schemas, ...options });
  }
  const lossOf = (checked: Promise<unknown>) =>
    checked.then(
      () => expect.unreachable(),
      (error) => error as ConversionLossError,
    );
  const keep = (spec: unknown) => spec;

  let faithful: Webhooks;
  beforeAll(() => addManorConversion((faithful = new Webhooks())));

  test("finds one field lost deep inside the sample, and shows the smallest object", async () => {
    const lossy = new Webhooks();
    lossy.conversion(Manor).spoke(ManorV2, {
      toHub: (v2) => faithful.convert(v2, Manor) as never,
      fromHub: async (v1) => {
        const { spec, status } = await faithful.convert(v1, ManorV2);
        for (const { valueFrom } of spec.container.env ?? []) delete valueFrom?.secretKeyRef?.optional;
        return { spec, status };
      },
    });
    const error = await lossOf(checkConversion(lossy, { schemas: manorSchemas }));
    expect(error).toBeInstanceOf(ConversionLossError);
    expect(error.message).toMatch(
      /^Manor does not survive v1 → v2 → v1: spec.envs\[0\].valueFrom.secretKeyRef.optional was (true|false), and is gone\n/,
    );
    const short = expect.stringMatching(/^.?$/s);
    expect(error.object).toEqual({
      apiVersion: "farm.example.com/v1",
      kind: "Manor",
      metadata: { name: "a" },
      spec: {
        image: short,
        size: expect.toBeOneOf([0, 1, 2]),
        ports: [{ port: expect.any(Number) }],
        envs: [{ name: short, valueFrom: { secretKeyRef: { key: short, optional: expect.any(Boolean) } } }],
      },
    });
    expect((await lossOf(checkConversion(lossy, { schemas: manorSchemas }))).message).toBe(error.message);
  });

  const count = { properties: { count: { type: "integer" } } };
  const image = { properties: { image: text }, required: ["image"] };
  test.each<[string, Parameters<typeof check>, string, object]>([
    ["a field that the other version prunes", [{}, count, keep], "spec.count", { count: 0 }],
    [
      "a zero taken for absent",
      [count, count, (spec) => ({ count: spec.count || undefined })],
      "spec.count",
      { count: 0 },
    ],
    [
      "text with the separator in it",
      [
        image,
        { properties: { name: text, tag: text }, required: ["name"] },
        ({ image }) => ({ name: image.split(":")[0], tag: image.split(":")[1] }),
        ({ name, tag }) => ({ image: tag === undefined ? name : `${name}:${tag}` }),
      ],
      "spec.name",
      { name: ":" },
    ],
    [
      "a converter that throws",
      [count, count, (spec) => (spec.count === 0 ? JSON.parse("") : spec)],
      "",
      { count: 0 },
    ],
  ])("finds %s", async (_, args, path, spec) => {
    const error = await lossOf(check(...args));
    expect([error.path, (error.object as any).spec]).toEqual([path, spec]);
  });

  test("finds arithmetic that rounds a large integer", async () => {
    const bytes = { properties: { bytes: { type: "integer", format: "int64" } }, required: ["bytes"] };
    const error = await lossOf(check(bytes, bytes, (spec) => ({ bytes: 0 - spec.bytes })));
    expect(error.message).toMatch(/spec.bytes is a number beyond 2\^53 whose exact digits are not known/);
  });

  test("makes only objects that the schema admits, and says which fields it could not fill", async () => {
    const spec = {
      properties: {
        serial: { type: "string", pattern: "^[A-Z]{3}-\\d{4}$" },
        never: { type: "string", pattern: "^a$", minLength: 2 },
        a: text,
        b: { type: "integer", minimum: 10, maximum: 20, multipleOf: 5 },
      },
      required: ["serial"],
      oneOf: [{ required: ["a"] }, { required: ["b"] }],
    };
    const seen: any[] = [];
    const report = await check(spec, spec, (fields) => (seen.push(fields), fields), keep, { runs: 40 });
    expect(report).toEqual({
      roundTrips: 80,
      untested: ["v1", "v2"].map((version) => `farm.example.com/${version}/Manor spec.never`),
    });
    expect(
      seen.filter(
        ({ serial, a, b }) => !/^[A-Z]{3}-\d{4}$/.test(serial) || (a === undefined) === (b === undefined),
      ),
    ).toEqual([]);
    expect(new Set(seen.map(({ b }) => b))).toEqual(new Set([undefined, 10, 15, 20]));
  });

  test("often pairs a union's tag with its one member, as CEL rules ask", async () => {
    const members = ["a", "b", "c", "d", "e", "f"];
    const type = { type: "string", enum: members.map((name) => name.toUpperCase()) };
    const spec = { properties: { type, ...Object.fromEntries(members.map((name) => [name, text])) } };
    const seen: any[] = [];
    await check(spec, spec, (fields) => (seen.push(fields), fields), keep, { runs: 30 });
    const paired = seen.filter(({ type, ...rest }) => Object.keys(rest).join() === type?.toLowerCase());
    expect(paired.length).toBeGreaterThan(seen.length / 2);
  });

  test("adjust keeps out what is meant to be lost", async () => {
    const adjust = (object: any) => delete object.spec.count;
    expect((await check({}, count, keep, keep, { adjust })).roundTrips).toBe(200);
  });

  test("never passes for want of anything to check", async () => {
    await expect(checkConversion(new Webhooks(), { schemas: manorSchemas })).rejects.toThrow(
      "nothing to check",
    );
    await expect(checkConversion(faithful, { schemas: [] })).rejects.toThrow(
      "none for farm.example.com/v1/Manor",
    );
    await expect(checkConversion(faithful, { schemas: manorSchemas, runs: 0 })).rejects.toThrow(
      "positive integer",
    );
    const impossible = {
      properties: { a: { type: "string", pattern: "^a$", minLength: 2 } },
      required: ["a"],
    };
    await expect(check(impossible, impossible, keep)).rejects.toThrow(
      "cannot make a valid farm.example.com/v1/Manor",
    );
  });
});
