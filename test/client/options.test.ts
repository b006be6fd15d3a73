import { inspect } from "node:util";
import {
  clientFor,
  connect,
  createFetchTransport,
  DynamicClient,
  DynamicInformerFactory,
  labelMatcher,
} from "kgen/runtime";
import { expect, test } from "vitest";
import { Manor } from "../../generated-samples/crd/gen/farm.example.com/v1/index.js";
import { failureOf, json, open, serve } from "../rest/mocks.js";

const web = { metadata: { name: "web", resourceVersion: "1" }, spec: { image: "x" } };
const fresh = { ...web, metadata: { name: "web" } };
const scale = { spec: { replicas: 1 } };
const methods = {
  logs: { verb: "stream", subresource: "log" },
  evict: { verb: "create", subresource: "eviction" },
  getExtra: { verb: "get", subresource: "extra" },
  listExtra: { verb: "list", subresource: "extra" },
  patchExtra: { verb: "patch", subresource: "extra" },
};

async function setUp() {
  const mock = await serve((response) => json(response, web));
  const transport = await open({ server: mock.url, fieldManager: "test" });
  const dynamic = new DynamicClient(transport);
  const typed = clientFor(transport, { ...Manor, methods } as typeof Manor, "prod") as any;
  return { mock, dynamic, typed, untyped: dynamic.resource(Manor, "prod") as any };
}

const settle = async (result: any) => (result.next ? result.next() : result);

const WRITES: [string, ...unknown[]][] = [
  ["create", fresh],
  ["update", web],
  ["updateStatus", web],
  ["modify", "web", () => {}],
  ["modifyStatus", "web", () => {}],
  ["patch", "web", { merge: {} }],
  ["apply", fresh],
  ["applyStatus", fresh],
  ["updateScale", "web", scale],
  ["applyScale", "web", scale],
  ["evict", "web", {}],
  ["patchExtra", "web", { merge: {} }],
];
const OTHERS: [string, ...unknown[]][] = [
  ...[
    "get",
    "delete",
    "getScale",
    "getTable",
    "attach",
    "proxy",
    "proxyStream",
    "logs",
    "getExtra",
    "listExtra",
  ].map((verb): [string, string] => [verb, "web"]),
  ...["list", "listAll", "listTable", "watch", "deleteCollection"].map((verb): [string] => [verb]),
  ["exec", "web", ["ls"]],
  ["spawn", "web", ["ls"]],
  ["portForward", "web", 80],
];

test("every method refuses an option that it does not know, and options that are no object", async () => {
  const { mock, dynamic, typed, untyped } = await setUp();
  for (const [verb, ...given] of [...WRITES, ...OTHERS]) {
    const client = verb in typed ? typed : untyped;
    const call = (options: unknown) => settle(client[verb](...given, options));
    await expect(call({ dryrun: true }), verb).rejects.toThrow('there is no option "dryrun"');
    for (const options of ["tier=web", new Map(), null, []]) {
      await expect(call(options), verb).rejects.toThrow("must be a plain object");
    }
  }
  await expect(dynamic.applyAll([], { dryrun: true } as object)).rejects.toThrow("dryrun");
  await expect(typed.delete("web", { labelSelector: "a=b" })).rejects.toThrow("labelSelector");
  await expect(typed.delete("web", { preconditions: { UID: "1" } })).rejects.toThrow("UID");
  expect(mock.requests).toEqual([]);
});

test("a transport refuses an option that it does not know", async () => {
  const server = "http://127.0.0.1:1";
  await expect(connect({ server, contex: "staging" } as object)).rejects.toThrow('no option "contex"');
  expect(() => createFetchTransport({ server, ca: "x" } as { server: string })).toThrow('no option "ca"');
  const impersonate = { user: "jane", group: "dev" };
  await expect(connect({ server, impersonate })).rejects.toThrow('no option "group"');
});

test("an informer refuses an option that it does not know", async () => {
  const { mock, dynamic } = await setUp();
  const wrong = { misspelt: 1 } as object;
  await using informers = new DynamicInformerFactory(dynamic);
  const informer = informers.forResource(Manor);
  for (const call of [
    () => new DynamicInformerFactory(dynamic, wrong),
    () => new DynamicInformerFactory(dynamic, { backoff: wrong }),
    () => informers.forResource(Manor, wrong),
    () => informers.start(wrong),
    () => informer.start(wrong),
    () => informer.events(wrong),
    () => informer.addEventHandler({ onAdd() {} }, wrong),
    () => informer.lister().list(wrong),
  ]) {
    expect(call).toThrow('no option "misspelt"');
  }
  expect(mock.requests).toEqual([]);
});

test("a Map or a Set in a body is refused, not written as an empty object", async () => {
  const { mock, untyped } = await setUp();
  for (const matchLabels of [new Map([["app", "web"]]), new Set(["web"])]) {
    await expect(untyped.create({ ...fresh, spec: { podSelector: { matchLabels } } })).rejects.toThrow(
      "spec.podSelector.matchLabels is a Map or a Set",
    );
  }
  expect(mock.requests).toEqual([]);
});

test("deleteCollection refuses a selector that selects nothing in particular", async () => {
  const { mock, typed } = await setUp();
  const empty = [undefined, null, "", " ", ",", {}, [], new Map([["a", "b"]]), { a: undefined }, 0, false];
  const structured = [{ matchLabels: {} }, { matchExpressions: [] }, { matchLabels: new Map([["a", "b"]]) }];
  const all = [
    ...[...empty, ...structured].map((labelSelector) => ({ labelSelector })),
    ...empty.map((fieldSelector) => ({ fieldSelector, labelSelector: "a=b" })),
  ];
  for (const options of all) {
    await expect(typed.deleteCollection(options), inspect(options)).rejects.toThrow(/selector/i);
  }
  expect(mock.requests).toEqual([]);
  await typed.deleteCollection();
  expect(mock.requests).toHaveLength(1);
});

test.each([
  { fieldSelector: { "metadata.name": undefined } },
  { fieldSelector: new Map([["metadata.name", "web"]]) },
  { labelSelector: { tier: undefined } },
  { labelSelector: { matchLabels: undefined } },
  { labelSelector: { matchLabels: null } },
  { labelSelector: { matchLabels: { tier: undefined } } },
  { labelSelector: new Map([["tier", "web"]]) },
])("%o widens no list or watch", async (options) => {
  const { mock, untyped } = await setUp();
  for (const verb of ["list", "listAll", "listTable", "watch"]) {
    await expect(settle(untyped[verb](options))).rejects.toThrow(/invalid \w+ selector/);
  }
  expect(mock.requests).toEqual([]);
});

test("every write is strict unless it asks otherwise", async () => {
  const { mock, typed } = await setUp();
  for (const [verb, ...given] of WRITES) {
    await typed[verb](...given);
    expect(mock.requests.at(-1)?.url, verb).toContain("fieldValidation=Strict");
    await typed[verb](...given, { fieldValidation: "Warn" });
    expect(mock.requests.at(-1)?.url, verb).toContain("fieldValidation=Warn");
  }
});

test("a selector with 100,000 values is read and matched, and shares an informer with its reordering", async () => {
  const values = Array.from({ length: 100_000 }, (_, index) => `v${index}`);
  const matches = labelMatcher(`a,tier in (${values.join()}),!b`);
  expect(values.every((tier) => matches({ a: "", tier }))).toBe(true);
  expect(matches({ a: "", tier: "other" })).toBe(false);
  await using informers = new DynamicInformerFactory((await setUp()).dynamic);
  const informerOf = (labelSelector: string) => informers.forResource(Manor, { labelSelector });
  expect(informerOf(`a,tier in (${values.join()})`)).toBe(
    informerOf(`tier in (${values.reverse().join()}),a`),
  );
});

test("what a webhook or a gateway quotes of a Secret is hidden, in errors, hooks and warnings", async () => {
  const password = 'open<"sesame">';
  const quoted = `${password} ${btoa(password)} ${JSON.stringify(password)} pin=42`;
  const status = {
    kind: "Status",
    status: "Failure",
    message: quoted,
    details: { causes: [{ message: quoted }] },
  };
  const mock = await serve((response, _, count) =>
    count % 2
      ? json(response, status, 422, { warning: `299 - ${JSON.stringify(quoted)}` })
      : response.writeHead(502).end(quoted),
  );
  const seen: unknown[] = [];
  const transport = await open({
    server: mock.url,
    onWarning: (message) => seen.push(message),
    onResponse: (event) => seen.push(event),
  });
  const path = "/api/v1/namespaces/prod/secrets";
  for (const body of [
    { stringData: { password, pin: "42" } },
    { data: { password: btoa(password), pin: btoa("42") } },
    [
      { op: "add", path: "/data/password", value: btoa(password) },
      { op: "add", path: "/stringData", value: { pin: "42" } },
    ],
  ]) {
    const send = () => failureOf(transport.request({ method: "PATCH", path, body }));
    seen.push(await send(), await send());
  }
  const printed = inspect(seen, { depth: Infinity }) + JSON.stringify(seen);
  expect(printed).toContain("pin=[redacted]");
  expect(printed).not.toMatch(new RegExp(`sesame|pin=42|${btoa(password).slice(0, 12)}`));
});
