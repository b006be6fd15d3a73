import { getEventListeners, once } from "node:events";
import http from "node:http";
import net from "node:net";
import { buffer, text } from "node:stream/consumers";
import * as kgen from "kgen/runtime";
import { describe, expect, test } from "vitest";
import { type WebSocket, WebSocketServer } from "ws";
import { eventually, failureOf, json, listen, open, serve } from "../rest/mocks.js";
import { httpProxy } from "../rest/proxies.js";
import { ManualClock } from "../support/manual-clock.js";

const PODS = { group: "", version: "v1", resource: "pods" };
const podsOn = (transport: kgen.Transport) => new kgen.DynamicClient(transport).resource(PODS, "prod");
const on = (channel: number, payload: string | number[]) =>
  Buffer.concat([Buffer.of(channel), Buffer.from(payload)]);
const SUCCESS = on(3, '{"status":"Success"}');

/** A server whose every WebSocket is handed to the script. */
async function setUp(
  script: (peer: WebSocket) => unknown,
  options: kgen.ConnectOptions = {},
  autoPong = true,
) {
  const server = http.createServer();
  const requests: http.IncomingMessage[] = [];
  new WebSocketServer({ server, autoPong }).on("connection", (peer, request) => {
    requests.push(request);
    script(peer.on("error", () => {}));
  });
  const { port, sockets } = await listen(server);
  const clock = new ManualClock();
  const transport = await open({ server: `http://127.0.0.1:${port}/prefix`, clock, ...options });
  const openSockets = () => sockets.filter(({ destroyed }) => !destroyed).length;
  return { pods: podsOn(transport), transport, clock, requests, openSockets };
}

test("characters and the status may be split anywhere", async () => {
  const { pods } = await setUp((peer) => {
    for (const byte of Buffer.from("é😀")) for (const channel of [1, 2]) peer.send(on(channel, [byte]));
    for (const message of [Buffer.of(), on(9, "?"), on(3, '{"status":'), on(3, '"Success"}')])
      peer.send(message);
  });
  expect(await pods.exec("web", ["x"])).toEqual({ stdout: "é😀", stderr: "é😀", exitCode: 0 });
});

test.each([
  ["a clean close", (peer: WebSocket) => peer.close(), kgen.isNetworkError],
  ["a lost connection", (peer: WebSocket) => peer.terminate(), kgen.isNetworkError],
  ["half a status", (peer: WebSocket) => (peer.send(on(3, '{"stat')), peer.close()), kgen.isNetworkError],
  [
    "a status without a code",
    (peer: WebSocket) => peer.send(on(3, '{"reason":"NonZeroExitCode"}')),
    kgen.isApiError,
  ],
])("%s is an error that follows the output, never an exit code", async (_, end, isExpected) => {
  const { pods } = await setUp((peer) => peer.send(on(1, "so far"), () => end(peer)));
  const child = await pods.spawn("web", ["x"]);
  expect(await failureOf(child.exitCode)).toSatisfy(isExpected);
  const reader = child.stdout.getReader();
  expect(Buffer.from((await reader.read()).value!).toString()).toBe("so far");
  expect(await failureOf(reader.read())).toSatisfy(isExpected);
});

test("a command is not sent again after a lost connection", async () => {
  const mock = await serve((response) => response.destroy());
  expect(await failureOf(podsOn(await open({ server: mock.url })).exec("web", ["x"]))).toSatisfy(
    kgen.isNetworkError,
  );
  expect(mock.requests).toHaveLength(1);
});

test("a renewed token is tried once, and an answer that is no WebSocket is named", async () => {
  const mock = await serve((response, _, count) => json(response, {}, count === 1 ? 401 : 200));
  const transport = await open({ server: mock.url, token: () => `t${mock.requests.length}` });
  await expect(podsOn(transport).exec("web", ["x"])).rejects.toThrow("the answer is not a WebSocket");
  expect(mock.requests.map(({ headers }) => headers.authorization)).toEqual(["Bearer t0", "Bearer t1"]);
  await eventually(() => mock.sockets.filter(({ destroyed }) => !destroyed)).toEqual([]);
});

test("a plain HTTP server is reached through a proxy's tunnel, and never sees the proxy's password", async () => {
  const proxy = await httpProxy({ login: "me:pw" });
  const { pods, requests } = await setUp((peer) => peer.send(SUCCESS), {
    proxyUrl: `http://me:pw@${proxy.address}`,
  });
  await pods.exec("web", ["a", "b c"]);
  expect(requests[0]?.url).toBe(
    "/prefix/api/v1/namespaces/prod/pods/web/exec?command=a&command=b%20c&stdin=false&stdout=true&stderr=true&tty=false",
  );
  expect([proxy.targets.length, requests[0]?.headers["proxy-authorization"]]).toEqual([1, undefined]);
});

test("a transport without upgrade says so", async () => {
  const pods = podsOn(kgen.createFetchTransport({ server: (await serve()).url }));
  for (const call of [() => pods.exec("web", ["x"]), () => pods.portForward("web", 80)]) {
    await expect(call()).rejects.toThrow("this transport has no upgrade method");
  }
});

test("wrong arguments are named", async () => {
  const { pods } = await setUp(() => {});
  for (const command of ["ls -l", [], ["sleep", 1]]) {
    await expect(pods.exec("web", command as never)).rejects.toThrow("must be an array of strings");
  }
  await expect(pods.exec("", ["x"])).rejects.toThrow("the name may not be empty");
  await expect(pods.exec("web", ["x"], { stdin: true as never })).rejects.toThrow("stdin must be a string");
  await expect(pods.exec("web", ["x"], { stdin: [1] as never })).rejects.toThrow("stdin must be a string");
  await using child = await pods.spawn("web", ["x"], { stdin: false });
  expect(() => child.resize(80, 24)).toThrow("needs the option tty");
  await expect(child.stdin.getWriter().write("x")).rejects.toThrow("started with stdin: false");
});

test("exec's timeout covers the whole command", async () => {
  const { pods, openSockets } = await setUp(() => {});
  expect(await failureOf(pods.exec("web", ["x"], { timeoutMs: 100 }))).toSatisfy(kgen.isTimeout);
  await eventually(openSockets).toBe(0);
});

test("a cancelled output is dropped, and holds nothing back", async () => {
  const { pods } = await setUp((peer) => {
    for (let count = 0; count < 100; count++) peer.send(on(2, "x".repeat(100_000)));
    peer.send(SUCCESS);
  });
  const child = await pods.spawn("web", ["x"]);
  await child.stderr.cancel();
  expect(await child.exitCode).toBe(0);
});

describe.each(["signal", "close", "transport"])("the %s leaves no socket, timer or listener", (how) => {
  const end = (controller: AbortController, stream: AsyncDisposable, transport: kgen.Transport) =>
    how === "signal"
      ? controller.abort(new Error("enough"))
      : (how === "close" ? stream : transport)[Symbol.asyncDispose]();

  test("of a process whose streams are both backed up", async () => {
    let peer: WebSocket | undefined;
    const { pods, transport, clock, openSockets } = await setUp((opened) => {
      (peer = opened).pause();
      for (let count = 0; count < 400; count++) opened.send(on(1, "x".repeat(100_000)));
    });
    const controller = new AbortController();
    const child = await pods.spawn("web", ["x"], { signal: controller.signal });
    const writing = failureOf(child.stdin.getWriter().write(Buffer.alloc(64 << 20)));
    await child.stdout.getReader().read();
    await end(controller, child, transport);
    await expect(child.exitCode).rejects.toThrow(how === "signal" ? "enough" : "closed");
    await writing;
    peer?.resume();
    await eventually(openSockets).toBe(0);
    expect([clock.pending, getEventListeners(controller.signal, "abort")]).toEqual([[], []]);
  });

  test("of a tunnel", async () => {
    const { pods, transport, clock, openSockets } = await setUp((peer) => peer.send(on(0, "\0\0hi")));
    const [controller, errors] = [new AbortController(), [] as unknown[]];
    const tunnel = await pods.portForward("web", 80, {
      signal: controller.signal,
      onError: (e) => errors.push(e),
    });
    const client = net.connect(tunnel.localPort, "127.0.0.1");
    expect(String(await once(client, "data"))).toBe("hi");
    await Promise.all([once(client, "close"), end(controller, tunnel, transport)]);
    await expect(text(net.connect(tunnel.localPort, "127.0.0.1"))).rejects.toThrow("ECONNREFUSED");
    await eventually(openSockets).toBe(0);
    expect([clock.pending, getEventListeners(controller.signal, "abort"), errors]).toEqual([[], [], []]);
  });
});

describe("a quiet connection", () => {
  async function passTwoMinutes(autoPong: boolean, input: string) {
    let pings = 0;
    let peer!: WebSocket;
    const { pods, clock } = await setUp((opened) => (peer = opened.on("ping", () => pings++)), {}, autoPong);
    const child = await pods.spawn("web", ["x"]);
    await child.stdin.getWriter().write(input);
    for (let round = 1; round <= 8; round++) {
      await clock.advance(15_000);
      if (clock.pending.length === 0) break;
      await eventually(() => pings).toBe(round);
    }
    peer.send(SUCCESS);
    return child.exitCode;
  }

  test("is kept open by pings", async () => {
    expect(await passTwoMinutes(true, "")).toBe(0);
  });

  test("is given up when they go unanswered", async () => {
    expect(await failureOf(passTwoMinutes(false, ""))).toSatisfy(kgen.isTimeout);
  });

  test("is not given up while the server may be holding unread input", async () => {
    expect(await passTwoMinutes(false, "unread")).toBe(0);
  });
});

describe("proxy", () => {
  test("addresses the target, and sends text, bytes and JSON as they are", async () => {
    const mock = await serve((response) => json(response, { ok: true }));
    const pods = podsOn(await open({ server: mock.url }));
    expect((await pods.proxy("web")).body).toEqual({ ok: true });
    await pods.proxy("web", {
      port: 8080,
      path: "a%20b/",
      query: { q: "é" },
      method: "POST",
      body: 'say "hi"',
    });
    await pods.proxy("web", {
      scheme: "https",
      method: "PUT",
      body: Buffer.from("raw"),
      headers: { "Content-Type": "a/b" },
    });
    await pods.proxy("web", { scheme: "https", port: "api", method: "PATCH", body: { n: 1 } });
    const seen = mock.requests.map(({ method, url, headers, body }) => [
      `${method} ${url.replace("/api/v1/namespaces/prod/pods/", "")}`,
      headers["content-type"],
      body,
    ]);
    expect(seen).toEqual([
      ["GET web/proxy/", undefined, ""],
      ["POST web%3A8080/proxy/a%20b/?q=%C3%A9", "text/plain; charset=utf-8", 'say "hi"'],
      ["PUT https%3Aweb%3A/proxy/", "a/b", "raw"],
      ["PATCH https%3Aweb%3Aapi/proxy/", "application/json", '{"n":1}'],
    ]);
  });

  test("streams exact bytes, and never leaves the target", async () => {
    const mock = await serve((response) => response.end(Buffer.of(0xff, 0, 0xfe)));
    const pods = podsOn(await open({ server: mock.url }));
    expect([...(await buffer((await pods.proxyStream("web")).body))]).toEqual([0xff, 0, 0xfe]);
    await expect(pods.proxy("web", { path: "../../../secrets" })).rejects.toThrow('no "." or ".." segment');
    await expect(pods.proxy("", { port: 80 })).rejects.toThrow("the name may not be empty");
    expect(mock.requests).toHaveLength(1);
  });
});
