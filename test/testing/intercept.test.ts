import { ApiError, clientFor } from "kgen/runtime";
import { FakeClock, FakeServer } from "kgen/testing";
import { expect, test } from "vitest";
import { Manor } from "../../generated-samples/crd/gen/farm.example.com/v1/index.js";
import { schemas } from "../../generated-samples/crd/gen/schemas.js";

function setUp() {
  const clock = new FakeClock();
  const server = new FakeServer({ schemas, clock });
  const manors = clientFor(server.transport, Manor, "default");
  const create = (name: string) => manors.create({ metadata: { name }, spec: { image: "nginx" } });
  const names = async () => (await manors.list()).items.map(({ metadata }) => metadata.name);
  return { clock, server, manors, create, names };
}

test("interceptors wrap the requests that they pick, oldest outermost, and each is served once", async () => {
  const { server, create, names } = setUp();
  const seen: string[] = [];
  const remove = server.intercept({ verb: "create", resource: "manors" }, async ({ name }, next) => {
    seen.push(`before ${name}`);
    await next();
    seen.push(`after ${((await next()) as any).metadata.generation}`);
  });
  server.intercept({ verb: "create" }, () => seen.push("inner"));
  server.intercept({ verb: "create" }, (_, next) => next());
  expect((await create("a")).spec.size).toBe(1);
  expect(await names()).toEqual(["a"]);
  remove();
  await create("b");
  expect(seen).toEqual(["before a", "inner", "after 1", "inner"]);
  expect(server.requestsTo({ verb: "create" }).map(({ code }) => code)).toEqual([201, 201]);
});

test("an error comes instead of the write, or after it", async () => {
  const { server, create, names } = setUp();
  server.intercept({ verb: "create" }, async ({ name }, next) => {
    if (name === "after") await next();
    throw new ApiError({ code: 403, reason: "Forbidden", message: "over quota" });
  });
  await expect(create("before")).rejects.toThrow(/create manors.*over quota \(403 Forbidden\)/);
  await expect(create("after")).rejects.toMatchObject({ code: 403 });
  expect(await names()).toEqual(["after"]);
});

test("an object is the answer, even for a kind that the fake does not model", async () => {
  const { server } = setUp();
  server.intercept({ resource: "tokenreviews" }, () => ({ status: { authenticated: true } }));
  const path = "/apis/authentication.k8s.io/v1/tokenreviews";
  expect(await server.transport.request({ method: "POST", path, body: {} })).toMatchObject({
    status: 201,
    body: { status: { authenticated: true } },
  });
});

test("a changed answer does not change what is stored, and a refusal stands unless it is replaced", async () => {
  const { server, manors, create } = setUp();
  await create("a");
  const remove = server.intercept({ verb: "get" }, async (_, next) => {
    const manor: any = await next().catch(() => undefined);
    if (manor) manor.spec.size = 7;
    return manor;
  });
  expect((await manors.get("a")).spec.size).toBe(7);
  await expect(manors.get("b")).rejects.toMatchObject({ code: 404 });
  remove();
  expect((await manors.get("a")).spec.size).toBe(1);
});

test("a change to the request's body is what gets written", async () => {
  const { server, manors, create, names } = setUp();
  server.intercept({ verb: "create" }, ({ body }: any) => {
    body.metadata.name = "renamed";
    body.spec.size = 4;
  });
  await create("a");
  expect(await names()).toEqual(["renamed"]);
  expect((await manors.get("renamed")).spec.size).toBe(4);
});

test("an error that is returned fails the request too", async () => {
  const { server, create, names } = setUp();
  server.intercept({ verb: "create" }, () => new ApiError({ code: 403, message: "over quota" }));
  await expect(create("a")).rejects.toMatchObject({ code: 403 });
  expect(await names()).toEqual([]);
});

test("without a filter, what it returns is no answer", async () => {
  const { server, create } = setUp();
  server.intercept(() => ({ not: "a Manor" }));
  expect((await create("a")).metadata.name).toBe("a");
});

test("a watch passes through, and one that is refused late is not left open", async () => {
  const { clock, server, manors, create } = setUp();
  await create("a");
  server.intercept({ verb: "watch" }, (_, next) => next());
  expect((await manors.watch().next()).value).toMatchObject({ type: "ADDED" });
  server.intercept({ verb: "watch" }, (_, next) => next().then(() => Promise.reject(new Error("late"))));
  await expect(manors.watch({ timeoutSeconds: 5 }).next()).rejects.toThrow("late");
  expect(clock.pending).toEqual([]);
});

test("a filter that is misspelt is refused", () => {
  const { server } = setUp();
  expect(() => server.intercept({ kind: "Manor" } as object, () => {})).toThrow('no option "kind"');
  expect(() => server.intercept({ verb: "post" as never }, () => {})).toThrow('no verb "post"');
  expect(() => server.requestsTo({ resources: "manors" } as object)).toThrow('no option "resources"');
  for (const resource of ["Manor", "manors/status", "manors.farm.example.com"])
    expect(() => server.intercept({ resource }, () => {})).toThrow("a plural in lower case");
  expect(() => server.fail({ resource: "*" })).toThrow("leave resource out");
  expect(() => server.intercept({} as never)).toThrow("needs a function");
});
