import { getEventListeners } from "node:events";
import { inspect } from "node:util";
import { describe, expect, test, vi } from "vitest";
import { Clientset, InformerFactory } from "../../generated-samples/crd/gen/index.js";
import { Manor } from "../../generated-samples/crd/gen/farm.example.com/v1/index.js";
import { schemas } from "../../generated-samples/crd/gen/schemas.js";
import { Webhooks } from "../../src/controller/public.js";
import { type ApiRequest, isConflict, isNetworkError, isTransportClosed } from "../../src/runtime/public.js";
import { stringifyJson } from "../../src/core/json.js";
import { SchemaTable } from "../../src/schema/public.js";
import { FakeServer, type FakeServerOptions } from "../../src/testing/index.js";
import { crdFor, text, withSpec } from "../support/crds.js";
import { generateInScratch, scratch } from "../support/generate.js";
import { ManualClock } from "../support/manual-clock.js";
import { raw } from "./conformance/context.js";

const web = {
  apiVersion: "farm.example.com/v1",
  kind: "Manor",
  metadata: { name: "web" },
  spec: { image: "x" },
} as const;

function start(options: FakeServerOptions = {}) {
  const server = new FakeServer({ schemas, ...options });
  const clientset = new Clientset(server.transport);
  return { server, clientset, manors: clientset.farmV1().manors("default") };
}

async function schemasOf(...crds: object[]) {
  const folder = scratch({ "crds.json": JSON.stringify(crds) });
  return (await (await generateInScratch({ inputs: [`${folder}/crds.json`] }, folder)).load("schemas.ts"))
    .schemas;
}

describe("objects", () => {
  test("are defaulted, and keep their status and server-owned metadata", async () => {
    const metadata = { name: "web", uid: "mine", generation: 7, resourceVersion: "999" };
    const { server, manors } = start({ objects: [{ ...web, metadata, status: { replicas: 2 } }] });
    expect(server.requests).toEqual([]);
    const stored = await manors.get("web");
    expect(stored).toMatchObject({
      metadata: { uid: "mine", generation: 7 },
      spec: { size: 1 },
      status: { replicas: 2 },
    });
    await manors.update({ ...stored, spec: { image: "y" } });
  });

  test.each([
    [{ ...web, spec: {} }, /objects\[0\].*spec\.image: Required/],
    [{ ...web, spec: { image: "x", szie: 1 } }, /unknown field "spec\.szie"/],
    [{ ...web, status: { replicas: "2" } }, /status\.replicas/],
    [{ ...web, kind: "Castle" }, /schemas has no Castle in farm\.example\.com\/v1/],
    [{}, /needs an apiVersion and a kind/],
  ])("that are faulty are refused: %#", (object, message) => {
    expect(() => start({ objects: [object] })).toThrow(message);
  });

  test("are never shared with the test, or between servers", async () => {
    const { manors } = start();
    const body = { metadata: { name: "web" }, spec: { image: "x" } };
    const creating = manors.create(body);
    body.spec.image = "changed after the call";
    (await creating).spec.image = "changed in the answer";
    expect((await manors.get("web")).spec.image).toBe("x");
    expect((await start().manors.list()).items).toEqual([]);
  });

  test("need their namespace, unless the test says otherwise", async () => {
    const inProd = (options: FakeServerOptions) => start(options).clientset.farmV1().manors("prod");
    await expect(inProd({}).create(web)).rejects.toThrow('namespaces "prod" not found');
    await expect(inProd({}).apply(web)).rejects.toThrow('namespaces "prod" not found');
    await inProd({ requireNamespaces: false }).create(web);
    await inProd({ namespace: "prod" }).create(web);
  });

  test("that are added bring their namespaces, or come with them in any order", async () => {
    const within = (namespace: string) => ({ ...web, metadata: { name: "old", namespace } });
    const own = { apiVersion: "v1", kind: "Namespace", metadata: { name: "own", labels: { a: "b" } } };
    const { server, clientset } = start({ objects: [within("prod"), within("own"), own] });
    server.add(within("later"));
    for (const namespace of ["prod", "own", "later"]) await clientset.farmV1().manors(namespace).create(web);
    const { body } = await server.transport.request({ method: "GET", path: "/api/v1/namespaces/own" });
    expect(body).toMatchObject(own);
  });
});

test("requests are recorded with their outcome", async () => {
  const { server, manors } = start();
  await manors.create(
    { ...web, spec: { ...web.spec, ...({ stray: 1 } as object) } },
    { fieldValidation: "Warn" },
  );
  await manors.applyStatus({ metadata: { name: "gone" } }).catch(() => {});
  expect(server.requests).toMatchObject([
    { verb: "create", resource: "manors", namespace: "default", name: "web", code: 201, body: web },
    { verb: "apply", subresource: "status", name: "gone", query: { fieldManager: "kgen-test" }, code: 404 },
  ]);
  expect(server.requestsTo({ verb: "create" }).map(({ warnings }) => warnings)).toEqual([
    ['unknown field "spec.stray"'],
  ]);
});

describe("injected failures", () => {
  test("hit only matching requests, as often as asked", async () => {
    const { server, manors } = start({ objects: [web] });
    server.fail({ verb: "update", resource: "manors", code: 409, times: 2 });
    await expect(manors.update(await manors.get("web"))).rejects.toSatisfy(isConflict);
    await manors.modify("web", (manor) => void manor.spec.size++);
    expect(server.requestsTo({ verb: "update" }).map(({ code }) => code)).toEqual([409, 409, 200]);
  });

  test("last until they are withdrawn", async () => {
    const { server, manors } = start();
    const withdraw = server.fail({ times: Infinity, code: 503, message: "down" });
    await expect(manors.list()).rejects.toThrow(/^list manors.*: down \(503 ServiceUnavailable\)$/);
    await expect(manors.list()).rejects.toThrow("down");
    withdraw();
    await manors.list();
  });

  test("on the network can lose a request, or only its answer", async () => {
    const { server, manors } = start();
    server.fail({ verb: "create", network: "refused" });
    server.fail({ verb: "create", network: "reset" });
    for (const stored of [0, 1]) {
      await expect(manors.create(web)).rejects.toSatisfy(isNetworkError);
      expect((await manors.list()).items).toHaveLength(stored);
    }
  });

  test("that are misspelt are refused, since they would match everything", () => {
    expect(() => start().server.fail({ kind: "Manor" } as object)).toThrow('no option "kind"');
    expect(() => start().server.fail({ code: 200 })).toThrow("400 to 599");
  });

  test("an interceptor can race a write, or hold a request until it is aborted", async () => {
    const { server, manors } = start({ objects: [web] });
    const remove = server.intercept(async ({ verb }) => {
      if (verb === "update") await manors.patch("web", { merge: { spec: { size: 9 } } });
    });
    await expect(manors.update(await manors.get("web"))).rejects.toSatisfy(isConflict);
    remove();
    server.intercept(() => new Promise(() => {}));
    await expect(manors.get("web", { signal: AbortSignal.timeout(1) })).rejects.toThrow(/timeout/);
  });

  test("an informer recovers from a dropped watch whose history is gone", async () => {
    const { server, clientset, manors } = start({ objects: [web] });
    const informers = new InformerFactory(clientset);
    const lister = informers.farmV1().manors().lister();
    await informers.start();
    await vi.waitFor(() =>
      expect(server.requestsTo({ verb: "watch", resource: "manors" })[0]?.code).toBe(200),
    );
    server.dropWatches();
    server.add({ ...web, metadata: { name: "missed" } });
    server.compact();
    await manors.delete("web");
    await vi.waitFor(
      () => expect(lister.list().map(({ metadata }) => metadata.name)).toEqual(["missed"]),
      60_000,
    );
    await informers.stop();
  });
});

test("many requests with one signal add one listener to it", async () => {
  const { manors } = start();
  const { signal } = new AbortController();
  const lists = Array.from({ length: 30 }, () => manors.list({ signal }));
  expect(getEventListeners(signal, "abort")).toHaveLength(1);
  await Promise.all(lists);
  expect(getEventListeners(signal, "abort")).toEqual([]);
});

test("closing a transport ends its watches and requests, and no others", async () => {
  const { server, manors } = start();
  const other = server.connect({ fieldManager: "other" });
  const { body } = await other.stream({ method: "GET", path: "/apis/farm.example.com/v1/manors?watch=true" });
  const reading = body[Symbol.asyncIterator]().next();
  await other.close();
  await expect(reading).rejects.toSatisfy(isTransportClosed);
  await expect(other.request({ method: "GET", path: "/version" })).rejects.toSatisfy(isTransportClosed);
  await manors.list();
});

test("a CRD among the objects defines the kind of those after it, in place of its schemas", async () => {
  const schema = withSpec({ image: text, motto: { ...text, default: "hay" } });
  const status = { acceptedNames: { kind: "", plural: "" }, conditions: [], storedVersions: [] };
  const { manors } = start({
    objects: [{ ...crdFor(schema, { group: "farm.example.com", kind: "Manor" }), status }, web],
  });
  expect((await manors.get("web")).spec).toEqual({ image: "x", motto: "hay" });
});

test("the rules in the first release's output, which has no engine or messages, are evaluated", async () => {
  const spec =
    '{"properties":{"image":{"type":"string","x-kubernetes-validations":[{"rule":"self == oldSelf"}]}},"type":"object"}';
  const table = new SchemaTable([["Manor", `{"properties":{"spec":${spec}},"type":"object"}`]]);
  const write = (options: FakeServerOptions) =>
    start({ schemas: [table.kind(Manor, "Manor")], objects: [web], ...options }).manors.patch("web", {
      merge: { spec: { image: "y" } },
    });
  await expect(write({})).rejects.toThrow("failed rule: self == oldSelf (422");
  expect((await write({ ignoreCelRules: true })).spec.image).toBe("y");
});

test("the garbage collector has finished by the time a write is answered, and is off by default", async () => {
  const owned = (name: string, owner: string) => {
    const ownerReferences = [{ apiVersion: web.apiVersion, kind: "Manor", name: owner, uid: owner }];
    return { ...web, metadata: { name, uid: name, ownerReferences } };
  };
  const objects = [
    owned("child", "web"),
    owned("stray", "gone"),
    { ...web, metadata: { name: "web", uid: "web" } },
  ];
  for (const [garbageCollector, before, after] of [
    [true, 2, 0],
    [undefined, 3, 2],
  ] as const) {
    const { server, manors } = start({ objects, garbageCollector });
    expect((await manors.list()).items).toHaveLength(before);
    await manors.delete("web");
    expect((await manors.list()).items).toHaveLength(after);
    expect(server.requestsTo({ verb: "delete" })).toHaveLength(1);
  }
});

describe("webhooks", () => {
  test("count from when they are registered until they are removed, and learn who writes", async () => {
    const { server, manors } = start();
    const webhooks = new Webhooks();
    const remove = server.useWebhooks(webhooks);
    webhooks.webhook(Manor).default((manor, { userInfo }) => void (manor.spec.image = userInfo.username));
    const ann = new Clientset(server.connect({ user: { name: "ann" } })).farmV1().manors("default");
    expect((await ann.create(web)).spec.image).toBe("ann");
    server.add({ ...web, metadata: { name: "seeded" } });
    expect((await manors.get("seeded")).spec.image).toBe("x");
    remove();
    expect((await manors.apply(web, { force: true })).spec.image).toBe("x");
    expect(() => server.useWebhooks({} as never)).toThrow("expected a Manager");
  });

  test("that never answer fail the write after ten seconds, and are told so", async () => {
    const [clock, webhooks, signals] = [new ManualClock(), new Webhooks(), [] as AbortSignal[]];
    webhooks.webhook(Manor).validate((_, { signal }) => new Promise(() => signals.push(signal)));
    const { manors } = start({ clock, webhooks });
    const creating = manors.create(web).catch((error: unknown) => error);
    await vi.waitFor(() => expect(signals).toHaveLength(1), 60_000);
    await clock.advance(10_000);
    expect(await creating).toMatchObject({
      code: 500,
      message: expect.stringContaining('calling webhook "vmanor-v1.kb.io"'),
    });
    expect([signals[0]!.aborted, (await manors.list()).items]).toEqual([true, []]);
  });

  test("that write to the object every time fail the write, and do not hang it", async () => {
    const webhooks = new Webhooks();
    const { manors } = start({ webhooks, objects: [web] });
    let replicas = 0;
    webhooks.webhook(Manor).validate(async () => {
      await manors.applyStatus({ metadata: { name: "web" }, status: { replicas: ++replicas } });
    });
    await expect(manors.patch("web", { merge: { spec: { size: 2 } } })).rejects.toThrow(
      /a webhook.*504 Timeout/,
    );
  });

  test("keep the digits of large integers", async () => {
    const webhooks = new Webhooks();
    webhooks.webhook(Manor).default((manor) => void (manor.spec.size = 2));
    const path = "/apis/farm.example.com/v1/namespaces/default/manors";
    const body = { ...web, spec: { image: "x", quotaBytes: 9007199254740993n } };
    const answer = await start({ webhooks }).server.transport.request({ method: "POST", path, body });
    expect(stringifyJson(answer.body)).toContain('"quotaBytes":9007199254740993,"size":2');
  });
});

describe("what is not modelled is refused by name", () => {
  const pods = "/api/v1/namespaces/default/pods";
  test.each<[string, Partial<ApiRequest>]>([
    ["pods/attach", { path: `${pods}/p/attach` }],
    ["pods/binding", { method: "POST", path: `${pods}/p/binding`, body: {} }],
    ["Table", { headers: { accept: "application/json;as=Table;g=meta.k8s.io;v=v1,application/json" } }],
    ["protobuf", { headers: { accept: "application/vnd.kubernetes.protobuf" } }],
    ["impersonation", { headers: { "impersonate-user": "ann" } }],
    ['"sortBy"', { query: { sortBy: "x" } }],
    ["/openapi/v3", { path: "/openapi/v3" }],
    ["TokenReview", { method: "POST", path: "/apis/authentication.k8s.io/v1/tokenreviews", body: {} }],
    [
      "admission webhooks",
      { method: "POST", path: "/apis/admissionregistration.k8s.io/v1/mutatingwebhookconfigurations" },
    ],
  ])("%s", async (name, request) => {
    const attempt = start().server.transport.request({ method: "GET", path: pods, ...request });
    await expect(attempt).rejects.toMatchObject({ code: 501, message: expect.stringContaining(name) });
  });

  const path = "/apis/test.example.com/v1/namespaces/default/things";
  const thing = (name: string, spec: object) => ({
    apiVersion: "test.example.com/v1",
    kind: "Thing",
    metadata: { name },
    spec,
  });

  test("a CEL rule that cannot be evaluated, unless rules are ignored", async () => {
    const ruled = (rule: string) => ({ ...text, "x-kubernetes-validations": [{ rule }] });
    const options = {
      schemas: await schemasOf(crdFor(withSpec({ a: ruled("self != 'no'"), b: ruled("self.shout()") }))),
    };
    const create = (server: FakeServer, spec: object) =>
      server.transport.request({ method: "POST", path, body: thing("t", spec) });
    await create(new FakeServer(options), {});
    await create(new FakeServer({ ...options, ignoreCelRules: true }), { a: "no", b: "x" });
    await expect(create(new FakeServer(options), { a: "no" })).rejects.toThrow(
      /failed rule: self != 'no' \(422/,
    );
    await expect(create(new FakeServer(options), { b: "x" })).rejects.toThrow(
      /CEL rule on spec\.b \(self.shout\(\)\).*ignoreCelRules.*501/,
    );
  });

  test("conversion between versions that differ", async () => {
    const crd = crdFor(withSpec({ a: text }));
    crd.spec.versions.push({
      ...crdFor(withSpec({ b: text }), { version: "v2" }).spec.versions[0]!,
      storage: false,
    });
    const server = new FakeServer({ schemas: await schemasOf(crd), objects: [thing("t", { a: "x" })] });
    await expect(
      server.transport.request({ method: "GET", path: `${path.replace("v1", "v2")}/t` }),
    ).rejects.toThrow(/conversion of Thing .* differ at spec\.a/);
  });
});

test("no error of the fake or of a validator holds a Secret's values", async () => {
  const { validateSecret } = await (
    await generateInScratch({ builtin: ["core/v1"], include: ["Secret"] })
  ).load("core/v1/schemas.ts");
  const server = new FakeServer();
  const path = "/api/v1/namespaces/default/secrets";
  const apply = { headers: { "content-type": "application/apply-patch+yaml" }, query: { fieldManager: "a" } };
  const head = { apiVersion: "v1", kind: "Secret", metadata: { name: "a" } };
  for (const fields of [
    { data: { a: "hunter2!" } },
    { data: "hunter2" },
    { stringData: { a: ["hunter2"] } },
  ]) {
    const body = { ...head, ...fields };
    const refusals = await Promise.allSettled([
      server.transport.request({ method: "POST", path, body }),
      server.transport.request({ method: "PATCH", path: `${path}/a`, body, ...apply }),
      (async () => server.add(body))(),
    ]);
    const result = validateSecret(body);
    expect([result.valid, ...refusals.map(({ status }) => status)]).toEqual([
      false,
      "rejected",
      "rejected",
      "rejected",
    ]);
    expect(inspect([result, refusals], { depth: null, showHidden: true })).not.toContain("hunter2");
  }
  expect(validateSecret({ ...head, data: { a: "aGVs\nbG8=\n" } }).faults).toEqual([]);
});

// No 1.38 server can be had, so this follows k8s.io/apiserver's registry.
test.each(["1.37", "1.38"])(
  "from 1.38 a deletion's answer has its resourceVersion: %s",
  async (kubernetes) => {
    const { get, post, patch, remove } = raw(new FakeServer({ kubernetes }));
    const path = "/api/v1/namespaces/default/configmaps";
    const expected = async (otherwise?: string) =>
      kubernetes === "1.38" ? (await get(path)).metadata.resourceVersion : otherwise;
    await post(path, { metadata: { name: "plain" } });
    expect((await remove(`${path}/plain`)).metadata.resourceVersion).toBe(await expected());
    await post(path, { metadata: { name: "held", finalizers: ["example.com/hold"] } });
    const held = await remove(`${path}/held`);
    const released = await patch(`${path}/held`, { metadata: { finalizers: null } });
    expect(released.metadata.resourceVersion).toBe(await expected(held.metadata.resourceVersion));
  },
);
