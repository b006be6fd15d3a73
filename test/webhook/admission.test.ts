import { request } from "node:http";
import { text } from "node:stream/consumers";
import fc from "fast-check";
import { ApiError, getBigInt, setBigInt, stringifyJson } from "kgen/runtime";
import { describe, expect, test } from "vitest";
import { Barn } from "../../generated-samples/crd/gen/farm.example.com/v1/index.js";
import { Manor } from "../../generated-samples/operator/gen/farm.example.com/v1/index.js";
import { validateManor } from "../../generated-samples/operator/gen/farm.example.com/v1/schemas.js";
import { diffJson } from "../../src/controller/webhook/json-diff.js";
import { isEqual } from "../../src/core/json-values.js";
import { jsonPatch } from "../../src/testing/fake/patch/json-patch.js";
import { eventually, gate, Secret } from "../controller/harness.js";
import { ManualClock } from "../support/manual-clock.js";
import { admissionReview, listen, manor, MUTATE, VALIDATE } from "./harness.js";

describe("the patch", () => {
  const named = (...names: string[]) => names.map((name) => ({ name, image: `registry.example/${name}:1` }));
  const numbers = Array.from({ length: 5000 }, (_, index) => index);

  test.each<[string, unknown, unknown, object[]]>([
    ["nothing for the same fields in another order", { a: 1, b: [{}] }, { b: [{}], a: 1, c: undefined }, []],
    [
      "escapes keys",
      { "a/b": 1 },
      { "~": null },
      [
        { op: "remove", path: "/a~1b" },
        { op: "add", path: "/~0", value: null },
      ],
    ],
    [
      "takes constructor for a field",
      {},
      { constructor: 1 },
      [{ op: "add", path: "/constructor", value: 1 }],
    ],
    [
      "one add at the front",
      named("a", "b"),
      named("s", "a", "b"),
      [{ op: "add", path: "/0", value: named("s")[0] }],
    ],
    ["one remove in the middle", named("a", "b", "c"), named("a", "c"), [{ op: "remove", path: "/1" }]],
    [
      "an add beside an edit",
      named("a"),
      [...named("s"), { ...named("a")[0], tty: true }],
      [
        { op: "add", path: "/0", value: named("s")[0] },
        { op: "add", path: "/1/tty", value: true },
      ],
    ],
    [
      "an add before many edits",
      named(...numbers.slice(0, 50).map(String)),
      [...named("s"), ...named(...numbers.slice(0, 50).map(String)).map((item) => ({ ...item, tty: true }))],
      [
        { op: "add", path: "/0", value: named("s")[0] },
        ...numbers.slice(1, 51).map((index) => ({ op: "add", path: `/${index}/tty`, value: true })),
      ],
    ],
    [
      "two removes from a long list",
      numbers,
      numbers.filter((number) => number !== 7 && number !== 4000),
      [
        { op: "remove", path: "/7" },
        { op: "remove", path: "/3999" },
      ],
    ],
  ])("%s", (_, before, after, patch) => {
    expect(diffJson(before, after)).toEqual(patch);
  });

  test("always turns the one into the other", () => {
    const { value } = fc.letrec((tie) => ({
      value: fc.oneof(
        { maxDepth: 3 },
        fc.constantFrom(0, 1, "a", "b", null),
        fc.array(tie("value"), { maxLength: 5 }),
        fc.array(fc.nat(40), { minLength: 21, maxLength: 60 }),
        fc.dictionary(fc.constantFrom("name", "a/b", "~", ""), tie("value"), { noNullPrototype: true }),
      ),
    }));
    const pair = fc.oneof(fc.tuple(value, value), fc.tuple(fc.array(value), fc.array(value)));
    fc.assert(
      fc.property(pair, ([before, after]) => {
        const patch = diffJson({ x: before }, { x: after });
        expect(jsonPatch(structuredClone({ x: before }) as never, patch)).toEqual({ x: after });
      }),
      { seed: 1, numRuns: 1000 },
    );
  });
});

describe("the cost of a patch", () => {
  const grid = (leaf: string, [width, ...widths]: number[]): unknown[] =>
    Array.from({ length: width! }, () => (widths.length > 0 ? grid(leaf, widths) : leaf));
  const chain = (leaf: string, depth: number) =>
    Array.from({ length: depth }).reduce((inner) => [0, inner], grid(leaf, [depth]));

  test.each<[string, (leaf: string, scale: number) => unknown]>([
    ["nested lists", (leaf, scale) => grid(leaf, scale === 1 ? [13, 13, 13] : [10, 13, 13, 13])],
    ["deep lists", (leaf, scale) => chain(leaf, 500 * scale)],
    ["a long key", (leaf, scale) => ({ ["k".repeat(900 * scale)]: grid(leaf, [90 * scale]) })],
  ])("grows with the object, for %s", (_, make) => {
    const costAt = (scale: number) => {
      let reads = 0;
      const counted = (value: any): any =>
        typeof value === "object"
          ? new Proxy(value, { get: (of, key) => (reads++, counted(of[key])) })
          : value;
      const patch = diffJson({ x: counted(make("old", scale)) }, { x: make("new", scale) });
      const patched = jsonPatch({ x: make("old", scale) } as never, patch);
      expect(isEqual(patched, { x: make("new", scale) })).toBe(true);
      return reads + stringifyJson(patch).length;
    };
    expect(costAt(10)).toBeLessThan(15 * costAt(1));
  });
});

describe("an object that is being deleted", () => {
  const deleting = (finalizers: string[], spec = {}) =>
    manor(spec, { finalizers, deletionTimestamp: "2026-01-01T00:00:00Z" });
  const update = (oldObject: object, object: object) =>
    admissionReview(object, { operation: "UPDATE", oldObject });
  const deny = () => [{ path: "spec", message: "no" }];

  test("loses its finalizers past every handler, but has any other change judged", async () => {
    const { webhooks, post } = await listen();
    webhooks
      .webhook(Manor)
      .default((draft) => void (draft.spec.size = 2))
      .validate(deny);
    const removal = update(deleting(["a/a", "a/b"]), deleting(["a/b"]));
    expect((await post(VALIDATE, removal)).response.allowed).toBe(true);
    expect((await post(MUTATE, removal)).response).toEqual({ uid: "u1", allowed: true });
    for (const review of [
      update(deleting(["a/a"]), deleting([], { size: 3 })),
      update(deleting(["a/a", "a/b"]), deleting(["a/c"])),
      update(manor({}, { finalizers: ["a/a"] }), manor()),
    ])
      expect((await post(VALIDATE, review)).response.allowed).toBe(false);
  });

  test("keeps them if a validator asked to judge that", async () => {
    const { webhooks, post } = await listen();
    webhooks.webhook(Manor, { reviewFinalizerRemoval: true }).validate(deny);
    expect((await post(VALIDATE, update(deleting(["a/a"]), deleting([])))).response.allowed).toBe(false);
  });
});

test.each<[string, (password: string, context: any) => unknown]>([
  ["a parser's error", (password) => JSON.parse(password)],
  ["a thrown message", (password) => Promise.reject(new Error(`${password} is weak`))],
  ["a fault", (password) => [{ path: "data[password]", message: `${btoa(password)} is weak` }]],
  ["a stray verdict", (password) => password],
  [
    "a warning and a log",
    (password, { warn, log, request }) => (warn(password), log.info("Saw", { request })),
  ],
])("a Secret's value is in no reply and no log, by way of %s", async (_, handler) => {
  const { webhooks, post, logs } = await listen();
  webhooks
    .webhook(Secret)
    .validate(({ data }: any, context) => handler(atob(data.password), context) as never);
  const password = "swordfish-and-a-long-tail";
  const secret = {
    apiVersion: "v1",
    kind: "Secret",
    metadata: { name: "a" },
    data: { password: btoa(password) },
  };
  const { text: reply, response } = await post("/validate--v1-secret", admissionReview(secret));
  expect(response.status ?? response.warnings).toBeDefined();
  expect(reply + JSON.stringify(logs)).not.toMatch(new RegExp(`swordf|${btoa(password).slice(0, 8)}`));
});

describe("default", () => {
  test("patches only what was edited, and leaves unknown fields alone", async () => {
    const { webhooks, post } = await listen();
    webhooks.webhook(Manor).default(async (draft) => void (draft.spec.size ??= 2));
    const { response, patch } = await post(MUTATE, admissionReview(manor({ future: { a: [1] } })));
    expect(response).toMatchObject({ uid: "u1", allowed: true, patchType: "JSONPatch" });
    expect(patch).toEqual([{ op: "add", path: "/spec/size", value: 2 }]);
    expect((await post(MUTATE, admissionReview(manor({ size: 1 })))).response).toEqual({
      uid: "u1",
      allowed: true,
    });
  });

  test("runs several in order, takes a returned object, and skips deletes", async () => {
    const { webhooks, post } = await listen();
    webhooks.webhook(Manor).default((draft) => ({ ...draft, spec: { ...draft.spec, size: 2 } }));
    webhooks.webhook(Manor).default((draft) => (draft.spec.size! *= 10));
    expect((await post(MUTATE, admissionReview(manor()))).patch).toEqual([
      { op: "add", path: "/spec/size", value: 20 },
    ]);
    const deletion = admissionReview(null, { operation: "DELETE", oldObject: manor() });
    expect((await post(MUTATE, deletion)).response).toEqual({ uid: "u1", allowed: true });
  });

  const BIG = 9007199254740993n;
  test.each<[string, (spec: any) => unknown, string | undefined]>([
    ["untouched", () => {}, undefined],
    [
      "assigned elsewhere",
      (spec) => (spec.copy = spec.big),
      `[{"op":"add","path":"/spec/copy","value":${BIG}}]`,
    ],
    [
      "moved with its object",
      (spec) => (spec.moved = { n: spec.big }),
      `[{"op":"add","path":"/spec/moved","value":{"n":${BIG}}}]`,
    ],
    [
      "changed by less than a double can tell",
      (spec) => setBigInt(spec, "big", getBigInt(spec, "big")! - 1n),
      `[{"op":"replace","path":"/spec/big","value":${BIG - 1n}}]`,
    ],
    ["shifted in a list", (spec) => spec.list.unshift(1), '[{"op":"add","path":"/spec/list/0","value":1}]'],
  ])("an integer beyond 2^53, %s", async (_, edit, expected) => {
    const { webhooks, post } = await listen();
    webhooks.webhook(Manor).default((draft) => void edit(draft.spec));
    const { response, patchText } = await post(
      MUTATE,
      admissionReview(manor({ big: BIG, list: [BIG * 3n] })),
    );
    expect([response.allowed, patchText]).toEqual([true, expected]);
  });

  test("denies rather than guess between two integers that round alike", async () => {
    const { webhooks, post } = await listen();
    webhooks.webhook(Manor).default(({ spec }: any) => void (spec.copy = spec.a));
    const { response } = await post(MUTATE, admissionReview(manor({ a: 2n ** 60n + 1n, b: 2n ** 60n + 2n })));
    expect(response.status.message).toMatch(/spec.copy could be any of .*getBigInt/);
  });
});

describe("validate", () => {
  test("answers as the server does, with warnings", async () => {
    const { webhooks, post } = await listen();
    webhooks.webhook(Manor).validate((_, { warn, fault }) => {
      warn("two\nlines");
      return [
        { path: "spec.image", message: "pin a tag" },
        fault("metadata.labels[a.b/c]", "reserved", "FieldValueNotSupported"),
        fault("spec.ports", "name one", "FieldValueRequired"),
      ];
    });
    const { response } = await post(VALIDATE, admissionReview(manor({}, { labels: { "a.b/c": "d" } })));
    const causes = [
      { reason: "FieldValueInvalid", field: "spec.image", message: 'Invalid value: "nginx": pin a tag' },
      {
        reason: "FieldValueNotSupported",
        field: "metadata.labels[a.b/c]",
        message: 'Unsupported value: "d": reserved',
      },
      { reason: "FieldValueRequired", field: "spec.ports", message: "Required value: name one" },
    ];
    expect(response).toMatchObject({
      allowed: false,
      warnings: ["two lines"],
      status: {
        code: 422,
        reason: "Invalid",
        details: { name: "web", group: "farm.example.com", kind: "Manor", causes },
      },
    });
    expect(response.status.message).toMatch(
      /^Manor.farm.example.com "web" is invalid: \[spec.image: Invalid/,
    );
  });

  test("passes on a generated validator's faults as they are, and never quotes a Secret", async () => {
    const { webhooks, post } = await listen();
    webhooks.webhook(Manor).validate((object) => validateManor(object).faults);
    const object = manor({ size: -1 });
    const { causes } = (await post(VALIDATE, admissionReview(object))).response.status.details;
    expect(causes.map(({ message }: any) => message)).toEqual(
      validateManor(object).faults.map(({ message }) => message),
    );

    const Secret: any = { ...Manor, group: "", apiVersion: "v1", kind: "Secret" };
    webhooks.webhook(Secret).validate(() => [{ path: "data[key]" as string, message: "too short" }]);
    const secret = { apiVersion: "v1", kind: "Secret", metadata: {}, data: { key: "aHVzaA==" } };
    const { text } = await post("/validate--v1-secret", admissionReview(secret));
    expect([text.includes("too short"), text.includes("aHVzaA")]).toEqual([true, false]);
  });

  test("gives each operation its objects, in either version of the review", async () => {
    const { webhooks, post } = await listen();
    const seen: unknown[] = [];
    webhooks
      .webhook(Manor, { validatePath: "/check" })
      .validate(
        ({ spec }, { operation, old, userInfo, dryRun }) =>
          void seen.push([operation, spec.size, old?.spec.size, userInfo.username, dryRun]),
      )
      .validateDelete(({ spec }, { operation }) => void seen.push([operation, spec.size]));
    const oldObject = manor({ size: 1 });
    await post("/check", admissionReview(manor({ size: 2 }), { oldObject: null }));
    await post(
      "/check",
      admissionReview(manor({ size: 2 }), { operation: "UPDATE", oldObject, dryRun: true }),
    );
    const apiVersion = "admission.k8s.io/v1beta1";
    const { body } = await post("/check", {
      ...admissionReview(null, { operation: "DELETE", oldObject }),
      apiVersion,
    });
    expect(seen).toEqual([
      ["CREATE", 2, undefined, "ann", false],
      ["UPDATE", 2, 1, "ann", true],
      ["DELETE", 1],
    ]);
    expect(body).toEqual({ apiVersion, kind: "AdmissionReview", response: { uid: "u1", allowed: true } });
  });
});

describe("a handler that goes wrong denies its request alone", () => {
  const throws = (error: unknown) => () => Promise.reject(error);
  test.each<[string, "default" | "validate", (object: any) => unknown, number, RegExp]>([
    ["an error", "validate", throws(new Error("no quota left")), 403, /^no quota left$/],
    ["a string", "default", throws("no"), 403, /^no$/],
    ["a bug", "default", (object) => object.status.phase, 500, /^the defaulter of Manor failed: Cannot read/],
    [
      "an ApiError",
      "validate",
      throws(new ApiError({ code: 409, reason: "Conflict", message: "busy" })),
      409,
      /busy/,
    ],
    [
      "false for a verdict",
      "validate",
      () => false,
      500,
      /returns a list of { path, message }, unlike this boolean/,
    ],
    ["a value that JSON lacks", "default", (object) => (object.spec.size = NaN), 500, /is NaN/],
    [
      "a cycle",
      "default",
      (object) => void (object.spec.self = object),
      500,
      /the defaulter of Manor failed/,
    ],
  ])("%s", async (_, method, handler, code, message) => {
    const { webhooks, post, logs } = await listen();
    webhooks.webhook(Manor)[method]((object: any): any => (object.spec.size ? undefined : handler(object)));
    const path = method === "default" ? MUTATE : VALIDATE;
    expect((await post(path, admissionReview(manor()))).response).toMatchObject({
      allowed: false,
      status: { code, message: expect.stringMatching(message) },
    });
    expect(logs).toMatchObject([
      { level: code === 500 ? "error" : "info", webhook: path, user: "ann", requestID: "u1" },
    ]);
    expect((await post(path, admissionReview(manor({ size: 1 })))).response.allowed).toBe(true);
  });
});

describe("signal", () => {
  async function hanging() {
    const clock = new ManualClock();
    const server = await listen({ clock });
    const started = gate();
    const signals: AbortSignal[] = [];
    server.webhooks.webhook(Manor).validate(async (_, { ...rest }) => {
      signals.push(rest.signal);
      started.open();
      await new Promise(() => {});
    });
    return { ...server, clock, signals, started: started.opened };
  }

  test("aborts at the server's timeout", async () => {
    const { post, clock, signals, started } = await hanging();
    const reply = post(`${VALIDATE}?timeout=7s`, admissionReview(manor()));
    await started;
    await clock.advance(6999);
    expect(signals[0]!.aborted).toBe(false);
    await clock.advance(1);
    expect([signals[0]!.reason.name, (await reply).code]).toEqual(["TimeoutError", 504]);
  });

  test("aborts when the server hangs up, and leaves no timer", async () => {
    const { post, clock, signals, started } = await hanging();
    const control = new AbortController();
    const reply = post(VALIDATE, admissionReview(manor()), { signal: control.signal });
    await started;
    control.abort();
    await expect(reply).rejects.toThrow("abort");
    await eventually(() => expect([signals[0]!.reason?.name, clock.pending]).toEqual(["AbortError", []]));
  });
});

describe("a bad request", () => {
  const review = admissionReview(manor());
  test.each<[string, unknown, RequestInit, number, RegExp]>([
    ["no body", "", {}, 400, /not a JSON object/],
    ["cut short", '{"kind":', {}, 400, /not a JSON object/],
    ["a list", "[]", {}, 400, /not a JSON object/],
    ["a bare object", manor(), {}, 400, /takes admission.k8s.io\/v1 AdmissionReview, but .* "Manor"/],
    ["no request", { ...review, request: null }, {}, 400, /has no request/],
    ["no uid", admissionReview(manor(), { uid: 1 }), {}, 400, /request.uid/],
    ["no object", admissionReview(null), {}, 400, /request.object is not an object/],
    ["no old object", admissionReview(manor(), { operation: "UPDATE" }), {}, 400, /request.oldObject/],
    [
      "an unknown operation",
      admissionReview(manor(), { operation: "constructor" }),
      {},
      400,
      /operation is unknown/,
    ],
    [
      "another kind",
      admissionReview({ ...manor(), kind: "Barn" }),
      {},
      400,
      /v1 Manor, but .*v1 Barn.*rules/,
    ],
    [
      "another version",
      admissionReview({ ...manor(), apiVersion: "farm.example.com/v2" }),
      {},
      400,
      /v2 Manor/,
    ],
    ["YAML", review, { headers: { "content-type": "application/yaml" } }, 415, /application\/json/],
    ["a GET", "", { method: "GET", body: null }, 405, /POST/],
    ["8 MiB", admissionReview(manor({ image: "x".repeat(2 ** 23) })), {}, 413, /larger than 7 MiB/],
  ])("%s", async (_, body, init, code, message) => {
    const { webhooks, post } = await listen();
    let calls = 0;
    webhooks.webhook(Manor).validate(() => void calls++);
    expect([await post(VALIDATE, body, init), calls]).toMatchObject([
      { code, body: { message: expect.stringMatching(message) } },
      0,
    ]);
    expect((await post(VALIDATE, review)).code).toBe(200);
  });

  test("a body with no stated length is refused before its end", async () => {
    const { webhooks, url } = await listen();
    webhooks.webhook(Manor).validate(() => {});
    const sent = request(url + VALIDATE, { method: "POST", headers: { "content-type": "application/json" } });
    sent.write(Buffer.alloc(7 * 2 ** 20 + 1, " "));
    const code = await new Promise((resolve) => sent.on("response", ({ statusCode }) => resolve(statusCode)));
    sent.destroy();
    expect(code).toBe(413);
  });

  test("a body that a parser took first is an error, not a hang", async () => {
    const { webhooks, post } = await listen({}, (request) => text(request));
    webhooks.webhook(Manor).validate(() => {});
    expect(await post(VALIDATE, review)).toMatchObject({
      code: 500,
      text: expect.stringContaining("before any body parser"),
    });
  });

  test("an unknown path lists the known ones", async () => {
    const { webhooks, post } = await listen();
    webhooks.webhook(Manor).validate(() => {});
    expect(await post(MUTATE, review)).toMatchObject({
      code: 404,
      text: expect.stringContaining(`are: ${VALIDATE}`),
    });
  });
});

test("mistakes in registration are refused at once", async () => {
  const { webhooks } = await listen();
  const nothing = () => {};
  webhooks.webhook(Manor).default(nothing);
  expect(() => webhooks.webhook(Barn, { mutatePath: MUTATE }).default(nothing)).toThrow(
    /taken by the mutating .* Manor/,
  );
  expect(() => webhooks.webhook(Barn, { validatePath: "check" }).validate(nothing)).toThrow(
    "begins with a slash",
  );
  expect(() => webhooks.webhook(undefined as never)).toThrow("takes a generated kind");
  expect(() => webhooks.webhook(Manor).validate(undefined as never)).toThrow("needs a function");
});
