import { getEventListeners } from "node:events";
import { buffer } from "node:stream/consumers";
import { inspect } from "node:util";
import { gzipSync } from "node:zlib";
import * as kgen from "kgen/runtime";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { ManualClock } from "../support/manual-clock.js";
import { eventually, failureOf, GET, json, open, POST, serve, type Handler } from "./mocks.js";

const operation = {
  verb: "get",
  group: "farm.example.com",
  version: "v1",
  resource: "manors",
  namespace: "prod",
  name: "web",
};
const SECRET = "s3cr3t-t0k3n-value";
const hang: Handler = () => {};

type Options = kgen.TransportOptions & { token?: kgen.FetchTransportOptions["token"] };

describe.each([
  ["node", (server: string, options: Options) => open({ server, ...options })],
  [
    "fetch",
    async (server: string, options: Options) => {
      const transport = kgen.createFetchTransport({ server, ...options });
      onTestFinished(() => transport.close());
      return transport;
    },
  ],
])("the %s transport", (wire, transportFor) => {
  async function setUp(handler?: Handler, options: Options = {}, prefix = "") {
    const [mock, clock] = [await serve(handler), new ManualClock()];
    const transport = await transportFor(mock.url + prefix, { clock, timeoutMs: 0, ...options });
    const skipWait = async (ms: number): Promise<void> => {
      await eventually(() => clock.pending).toEqual([ms]);
      await clock.advance(ms);
    };
    return { mock, clock, transport, skipWait };
  }

  test("sends the prefix, the query, the headers and the body, and no field manager", async () => {
    const options = { token: "t", userAgent: "demo/1", headers: { "X-Team": "a" }, fieldManager: "me" };
    const { mock, transport } = await setUp(
      (response) => json(response, { ok: 1 }, 201),
      options,
      "/k8s/c-1/",
    );
    const query = { a: "x=y,z&é", skipped: undefined, many: ["1", "2"], flag: false };
    const reply = await transport.request({ method: "PUT", path: "/api/v1", query, body: { é: 2n ** 63n } });
    expect(reply).toMatchObject({ status: 201, body: { ok: 1 } });
    expect(transport).toMatchObject({ fieldManager: "me", namespace: "default" });
    expect(mock.requests).toMatchObject([
      {
        method: "PUT",
        url: "/k8s/c-1/api/v1?a=x%3Dy%2Cz%26%C3%A9&many=1&many=2&flag=false",
        body: '{"é":9223372036854775808}',
        headers: {
          authorization: "Bearer t",
          "user-agent": "demo/1",
          "x-team": "a",
          "content-type": "application/json",
        },
      },
    ]);
  });

  test("refuses a path that could leave its place", async () => {
    const { mock, transport } = await setUp();
    for (const path of ["api", "/a/../b", "/a/%2E%2e", "/a/.", "/a\\b", "/a#b", "/a b", "/a\r\nx: y"]) {
      await expect(transport.request({ method: "GET", path })).rejects.toThrow("must start with");
    }
    await transport.request({ method: "GET", path: "/a/..b/c." });
    expect(mock.requests.map(({ url }) => url)).toEqual(["/a/..b/c."]);
  });

  test("reads text, nothing, and gzip", async () => {
    const { transport } = await setUp((response, { url }) => {
      if (url === "/text") return response.writeHead(200, { "content-type": "text/plain" }).end("123");
      if (url === "/empty") return response.writeHead(204).end();
      return response
        .writeHead(200, { "content-type": "application/json", "content-encoding": "gzip" })
        .end(gzipSync("[1]"));
    });
    expect((await transport.request({ ...GET, path: "/text" })).body).toBe("123");
    expect((await transport.request({ ...GET, path: "/empty" })).body).toBeUndefined();
    expect((await transport.request(GET)).body).toEqual([1]);
    expect(String(await buffer((await transport.stream(GET)).body))).toBe("[1]");
  });

  test("reads a stream of any number of gzip members", async () => {
    const member = gzipSync("event\n");
    const { transport } = await setUp((response, { url }) => {
      response.writeHead(200, { "content-encoding": "gzip" });
      if (url === "/cut") response.write(member.subarray(0, -4));
      if (url === "/three") for (let count = 0; count < 3; count++) response.write(member);
      response.end();
    });
    const read = async (path: string) =>
      String(await buffer((await transport.stream({ ...GET, path })).body));
    expect(await read("/none")).toBe("");
    expect(await read("/three")).toBe("event\n".repeat(3));
    // fetch lets it pass.
    if (wire === "node") expect((await failureOf(read("/cut"))).code).toBe("Z_BUF_ERROR");
  });

  test("reports a reply that is broken JSON or broken gzip", async () => {
    const { transport } = await setUp((response, { url }) => {
      const encoding = url === "/gzip" ? { "content-encoding": "gzip" } : {};
      response.writeHead(200, { "content-type": "application/json", ...encoding }).end(`{"data":${SECRET}`);
    });
    const error = await failureOf(transport.request(GET));
    expect(error.code).toBe("ERR_INVALID_JSON");
    expect(inspect(error)).not.toContain("s3cr3t");
    expect((await failureOf(transport.request({ ...GET, path: "/gzip" }))).code).toBe("Z_DATA_ERROR");
  });

  test("turns a Status into an error that names verb, resource and cause", async () => {
    const status = {
      kind: "Status",
      status: "Failure",
      code: 404,
      reason: "NotFound",
      message: "it is gone",
    };
    const { transport } = await setUp((response) => json(response, status, 404));
    for (const call of [
      transport.request({ ...GET, operation }),
      transport.stream({ ...GET, operation }),
    ].map(failureOf)) {
      const error = await call;
      expect(error.message).toBe(
        'get manors.farm.example.com "web" in namespace "prod": it is gone (404 NotFound)',
      );
      expect(error).toMatchObject({ name: "ApiError", status, operation });
      expect([kgen.isNotFound(error), kgen.isConflict(error), kgen.isNetworkError(error)]).toEqual([
        true,
        false,
        false,
      ]);
    }
  });

  test("makes a Status from any other failure, and follows no redirect", async () => {
    const { mock, transport } = await setUp((response, { url }) =>
      response.writeHead(Number(url.slice(1)), { location: "/200" }).end("x".repeat(5000)),
    );
    const fail = (request: kgen.ApiRequest, code: number) =>
      failureOf(transport.request({ ...request, path: `/${code}` }));
    expect(await fail(POST, 409)).toSatisfy(kgen.isAlreadyExists);
    expect(await fail(GET, 409)).toSatisfy(kgen.isConflict);
    expect((await fail(GET, 502)).message).toBe(`GET /502: ${"x".repeat(2048)} (502 InternalError)`);
    expect((await fail(GET, 302)).message).toContain("redirect");
    expect(mock.requests).toHaveLength(4);
  });

  test("repeats any verb after an integer Retry-After, ten times at most", async () => {
    const { mock, transport, skipWait } = await setUp((response, _request, count) =>
      json(response, {}, count % 2 ? 429 : 503, { "retry-after": "3" }),
    );
    const failure = failureOf(transport.request(POST));
    for (let retry = 0; retry < 10; retry++) await skipWait(3000);
    expect(await failure).toMatchObject({ code: 429, status: { details: { retryAfterSeconds: 3 } } });
    expect(mock.requests.map(({ body }) => body)).toEqual(Array(11).fill("{}"));
  });

  test.each([
    [429, {}],
    [500, { "retry-after": "Wed, 21 Oct 2026 07:28:00 GMT" }],
    [409, { "retry-after": "1" }],
  ])("does not repeat a %i with %j", async (code, headers) => {
    const { mock, transport } = await setUp((response) => json(response, {}, code, headers));
    expect((await failureOf(transport.request(GET))).code).toBe(code);
    expect(mock.requests).toHaveLength(1);
  });

  test("repeats a GET whose connection is lost, before or in the body, after a second", async () => {
    const { transport, skipWait } = await setUp((response, _request, count) => {
      if (count === 1) response.destroy();
      else if (count === 2) response.write("{", () => response.destroy());
      else json(response, { count });
    });
    const reply = transport.request(GET);
    await skipWait(1000);
    await skipWait(1000);
    expect((await reply).body).toEqual({ count: 3 });
  });

  test("never repeats a write that the server may have taken", async () => {
    const { mock, transport } = await setUp((response, { method }) =>
      method === "GET" ? json(response) : response.destroy(),
    );
    await transport.request(GET);
    const error = await failureOf(
      transport.request({ ...POST, operation: { ...operation, verb: "create" } }),
    );
    expect(error).toSatisfy(kgen.isNetworkError);
    expect(error.message).toMatch(/^create manors.farm.example.com "web" .*127\.0\.0\.1.*ECONNRESET/);
    expect(error.cause).toBeInstanceOf(Error);
    expect(mock.requests).toHaveLength(2);
  });

  test("times out a request, but not the body of a stream", async () => {
    const { mock, clock, transport } = await setUp((response) => response.write("a"), { timeoutMs: 500 });
    const failure = failureOf(transport.request(GET));
    await eventually(() => mock.requests).toHaveLength(1);
    await clock.advance(500);
    expect(await failure).toSatisfy(kgen.isTimeout);
    await eventually(() => mock.sockets[0]?.destroyed).toBe(true);
    await transport.stream(GET);
    expect(clock.pending).toEqual([]);
  });

  test("aborts with the signal's reason, through one listener however many share it", async () => {
    const { mock, transport } = await setUp(hang);
    const controller = new AbortController();
    const { signal } = controller;
    const failures = Array.from({ length: 20 }, () => failureOf(transport.request({ ...GET, signal })));
    await eventually(() => mock.requests).toHaveLength(20);
    expect(getEventListeners(signal, "abort")).toHaveLength(1);
    controller.abort(new Error("enough"));
    expect(new Set(await Promise.all(failures))).toEqual(new Set([signal.reason]));
    expect(getEventListeners(signal, "abort")).toHaveLength(0);
    await expect(transport.request({ ...GET, signal })).rejects.toBe(signal.reason);
  });

  test("frees a stream that is left, aborted or closed, and reports one that breaks", async () => {
    let closed = 0;
    const { mock, transport } = await setUp((response) => response.on("close", () => closed++).write("a"));
    for await (const _chunk of (await transport.stream(GET)).body) break;
    await (await transport.stream(GET)).body[Symbol.asyncIterator]().return?.();
    const controller = new AbortController();
    const unread = await transport.stream({ ...GET, signal: controller.signal });
    controller.abort();
    await eventually(() => closed).toBe(3);
    await expect(buffer(unread.body)).rejects.toBe(controller.signal.reason);

    const broken = failureOf(buffer((await transport.stream(GET)).body));
    mock.sockets.forEach((socket) => socket.destroy());
    expect(await broken).toMatchObject({ name: "NetworkError", code: "ECONNRESET" });
  });

  test("close ends requests, streams and waits, and leaves no timer", async () => {
    const { mock, clock, transport } = await setUp(
      (response, { url }) => {
        if (url === "/busy") json(response, {}, 429, { "retry-after": "9" });
        if (url === "/stream") response.write("a");
      },
      { timeoutMs: 60_000 },
    );
    const { body } = await transport.stream({ ...GET, path: "/stream" });
    const failures = [transport.request(GET), transport.request({ ...GET, path: "/busy" }), buffer(body)].map(
      failureOf,
    );
    await eventually(() => [mock.requests.length, clock.pending]).toEqual([3, [9000, 60_000]]);
    await transport[Symbol.asyncDispose]();
    for (const failure of [...failures, failureOf(transport.request(GET))]) {
      expect(await failure).toSatisfy(kgen.isTransportClosed);
    }
    expect(clock.pending).toEqual([]);
  });

  test("limits the rate, but lets a watch open", async () => {
    const { mock, clock, transport } = await setUp(undefined, { rateLimit: { qps: 5, burst: 2 } });
    const replies = Array.from({ length: 4 }, () => transport.request(GET));
    await transport.stream({ ...GET, query: { watch: true } });
    await eventually(() => [mock.requests.length, clock.pending]).toEqual([3, [200, 400]]);
    await clock.advance(400);
    await Promise.all(replies);
    expect(mock.requests).toHaveLength(5);
  });

  test("passes on warnings, of failures too, and skips malformed ones", async () => {
    const warning = [
      '299 - "one, \\"quoted\\"", 299 - "two" "a date"',
      "nonsense",
      '110 - "stale"',
      '299 - "Ã©"',
    ];
    const seen: string[] = [];
    const { transport } = await setUp(
      (response) => response.setHeader("warning", warning).writeHead(400).end(),
      {
        onWarning: (message) => seen.push(message),
      },
    );
    await failureOf(transport.request(GET));
    expect(seen).toEqual(['one, "quoted"', "two", "é"]);
  });

  test("prints each warning once by default", async () => {
    using warn = vi.spyOn(console, "warn").mockReturnValue();
    const { transport } = await setUp((response) => json(response, {}, 200, { warning: '299 - "old"' }));
    await transport.request(GET);
    await transport.request(GET);
    expect(warn.mock.calls).toEqual([["Warning: old"]]);
  });

  test("shows each attempt to the hooks, which can add a header and cannot fail the request", async () => {
    using report = vi.spyOn(console, "error").mockReturnValue();
    const events: kgen.ResponseEvent[] = [];
    const { mock, transport, skipWait } = await setUp(
      (response, _request, count) =>
        json(response, {}, count === 1 ? 429 : 200, { "retry-after": "1", "audit-id": "a1" }),
      {
        onRequest: (request) => request.setHeader("traceparent", `span-${request.attempt}`),
        onResponse(event) {
          events.push(event);
          throw new Error("a broken hook");
        },
      },
    );
    const reply = transport.request({ ...GET, operation });
    await skipWait(1000);
    await reply;
    expect(mock.requests.map(({ headers }) => headers.traceparent)).toEqual(["span-1", "span-2"]);
    expect(events).toMatchObject([
      { status: 429, error: { code: 429 }, request: { attempt: 1, url: `${mock.url}/api`, operation } },
      { status: 200, error: undefined, auditId: "a1", request: { attempt: 2 } },
    ]);
    expect(report).toHaveBeenCalledTimes(2);
  });

  test("asks a token function again after a 401, and repeats only with a new token", async () => {
    let token = "old";
    const { mock, transport } = await setUp(
      (response) => {
        token = "new";
        json(response, {}, 401);
      },
      { token: async () => token },
    );
    expect(await failureOf(transport.request(POST))).toSatisfy(kgen.isUnauthorized);
    await failureOf(transport.request(POST));
    expect(mock.requests.map(({ headers }) => headers.authorization)).toEqual([
      "Bearer old",
      "Bearer new",
      "Bearer new",
    ]);
  });

  test("shows no credential in errors, hooks or itself, even if the server quotes one", async () => {
    const seen: unknown[] = [];
    const record = (...events: unknown[]) => seen.push(events);
    const { mock, transport } = await setUp(
      (response, { url, headers }) => {
        if (url === "/reset") return response.destroy();
        if (url === "/garbage") return response.socket?.end(`nonsense ${headers.authorization}\r\n\r\n`);
        return json(response, headers, 400, { warning: `299 - "${headers.authorization}"` });
      },
      { token: SECRET, onRequest: record, onResponse: record, onWarning: record },
    );
    for (const path of ["/echo", "/reset", "/garbage"])
      seen.push(await failureOf(transport.request({ ...POST, path })));
    seen.push(
      transport,
      await failureOf(transportFor(mock.url, { token: `${SECRET}\nx` }).then((bad) => bad.request(GET))),
    );
    seen.push(await failureOf(transportFor(`ftp://me:${SECRET}@127.0.0.1`, {})));
    const shown = inspect(seen, { depth: null, showHidden: true, maxStringLength: null });
    expect(shown).toContain("[redacted]");
    expect(shown).not.toContain(SECRET);
  });
});

test("guards go by reason, and by code only when the reason is unknown", () => {
  const error = (code: number, reason: string) => new kgen.ApiError({ code, reason });
  expect(kgen.isConflict(error(409, "AlreadyExists"))).toBe(false);
  expect(kgen.isConflict(error(409, "Novel"))).toBe(true);
  expect(kgen.isNotFound(error(500, "NotFound"))).toBe(true);
  expect(kgen.isExpired(error(410, "Gone"))).toBe(true);
  expect([null, "404", { code: 404, reason: "NotFound" }].some(kgen.isNotFound)).toBe(false);
});

test("guards know the errors of another copy of the runtime", async () => {
  vi.resetModules();
  const other = await import("../../src/runtime/rest/errors.js");
  expect(other.ApiError).not.toBe(kgen.ApiError);
  expect(kgen.isNotFound(new other.ApiError({ code: 404 }))).toBe(true);
});
