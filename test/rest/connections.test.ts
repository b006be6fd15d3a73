import { once } from "node:events";
import net from "node:net";
import { buffer } from "node:stream/consumers";
import { inspect } from "node:util";
import { createFetchTransport, DynamicClient, isConfigError, isNetworkError, isTimeout } from "kgen/runtime";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { chooseProxy } from "../../src/runtime/rest/node/proxy-choice.js";
import { CertificateAuthority } from "../../src/testing/cluster/certificates.js";
import { ManualClock } from "../support/manual-clock.js";
import {
  authority,
  eventually,
  failureOf,
  folder,
  GET,
  json,
  listen,
  open,
  POST,
  serve,
  serveTls,
} from "./mocks.js";
import { httpProxy, socksProxy } from "./proxies.js";

const ca = authority.cert;

describe("connections", () => {
  test("one serves reads, writes, failures and finished streams in turn, and close ends it", async () => {
    const mock = await serveTls((response, { url }) => json(response, {}, url === "/missing" ? 404 : 200));
    const transport = await open({ server: mock.url, ca, clock: new ManualClock() });
    for (let round = 0; round < 15; round++) {
      await transport.request(GET);
      await transport.request(POST);
      await failureOf(transport.request({ ...GET, path: "/missing" }));
      await buffer((await transport.stream(GET)).body);
    }
    expect(mock.sockets).toHaveLength(1);
    await transport.close();
    await eventually(() => mock.sockets[0]?.destroyed).toBe(true);
  });

  test("a burst shares a bounded number, which streams do not use up", async () => {
    const mock = await serve((response, { url }) =>
      url === "/watch" ? response.write("a") : json(response),
    );
    const transport = await open({ server: mock.url, maxConcurrentRequests: 3 });
    for (let count = 0; count < 4; count++) await transport.stream({ ...GET, path: "/watch" });
    await Promise.all(Array.from({ length: 100 }, () => transport.request(GET)));
    expect(mock.sockets).toHaveLength(4 + 3);
  });

  test("requests that are aborted, waiting or running, give their turn back", async () => {
    const mock = await serve((response, { url }) => (url === "/slow" ? response.write("{") : json(response)));
    const transport = await open({ server: mock.url, maxConcurrentRequests: 1 });
    const controller = new AbortController();
    const slow = { ...GET, path: "/slow", signal: controller.signal };
    const failures = [1, 2, 3].map(() => failureOf(transport.request(slow)));
    await eventually(() => mock.requests).toHaveLength(1);
    controller.abort();
    await Promise.all(failures);
    expect((await transport.request(GET)).status).toBe(200);
  });

  test("under a mix of faults, each reply meets its own request, no write is sent twice, and no turn is lost", async () => {
    const mock = await serveTls((response, { url }) => {
      const fault = Number(url.slice(1)) % 7;
      if (fault === 0) response.destroy();
      else if (fault === 1) response.write("{", () => response.destroy());
      else json(response, { url }, 200, fault === 2 ? { connection: "close" } : {});
    });
    const transport = await open({ server: mock.url, ca, maxRetries: 0, maxConcurrentRequests: 4 });
    const send = async (id: number): Promise<void> => {
      const controller = new AbortController();
      if (id % 5 === 0) setTimeout(() => controller.abort(), id % 40);
      const request = { ...(id % 2 ? GET : POST), path: `/${id}`, signal: controller.signal };
      const reply = await transport.request(request).catch(() => undefined);
      if (reply || (id % 7 > 1 && id % 5 !== 0)) expect(reply?.body).toEqual({ url: `/${id}` });
    };
    await Promise.all(Array.from({ length: 140 }, (_, id) => send(id)));
    const writes = mock.requests.filter(({ method }) => method === "POST").map(({ url }) => url);
    expect(writes).toEqual([...new Set(writes)]);
    await transport.close();
    await eventually(() => mock.sockets.filter(({ destroyed }) => !destroyed)).toEqual([]);
  });

  test.each([GET, POST])("a $method outlives one that the server has just closed", async (request) => {
    const mock = await serveTls();
    const transport = await open({ server: mock.url, ca, maxRetries: 0 });
    for (let round = 1; round <= 20; round++) {
      await transport.request(request);
      expect(mock.requests).toHaveLength(round);
      if (round % 2) mock.sockets.at(-1)?.destroy();
      else mock.sockets.at(-1)?.resetAndDestroy();
    }
  });

  test.each([GET, POST])("a $method outlives one that a gateway has forgotten", async (request) => {
    const [mock, clock] = [await serve(), new ManualClock()];
    const transport = await open({ server: mock.url, clock, maxRetries: 0 });
    await transport.request(GET);
    const [forgotten] = mock.sockets;
    forgotten?.removeAllListeners("data").on("data", () => forgotten.resetAndDestroy());
    await clock.advance(5000);
    await transport.request(request);
    expect([mock.requests.length, mock.sockets.length]).toEqual([2, 2]);
  });

  test("idle ones are dropped on request, and after a timeout on one of them", async () => {
    const [mock, clock] = [
      await serve((response, { url }) => url === "/hole" || json(response)),
      new ManualClock(),
    ];
    const transport = await open({ server: mock.url, clock });
    await Promise.all([transport.request(GET), transport.request(GET)]);
    const failure = failureOf(transport.request({ ...GET, path: "/hole", timeoutMs: 100 }));
    await eventually(() => mock.requests).toHaveLength(3);
    await clock.advance(100);
    expect(await failure).toSatisfy(isTimeout);
    await eventually(() => mock.sockets.map(({ destroyed }) => destroyed)).toEqual([true, true]);
    await transport.request(GET);
    await transport.request({ ...GET, newConnection: true });
    expect(mock.sockets).toHaveLength(4);
  });

  test("a refused one fails at once, with the cause", async () => {
    const server = net.createServer();
    const { port } = await listen(server);
    const options = { server: `http://127.0.0.1:${port}` };
    await once(server.close(), "close");
    for (const transport of [await open(options), createFetchTransport(options)]) {
      const error = await failureOf(transport.request(GET));
      expect(error).toSatisfy(isNetworkError);
      expect(error).toMatchObject({ code: "ECONNREFUSED", cause: expect.any(Error) });
    }
  });

  test("a handshake may take 10 s, and close ends one sooner", async () => {
    const [silent, clock] = [await listen(net.createServer((socket) => socket.resume())), new ManualClock()];
    const transport = await open({ server: `https://127.0.0.1:${silent.port}`, ca, clock, timeoutMs: 0 });
    const failure = failureOf(transport.request(GET));
    await eventually(() => clock.pending).toEqual([10_000]);
    await clock.advance(10_000);
    expect((await failure).message).toContain("the TLS handshake took over 10 s");
    const second = failureOf(transport.request(GET));
    await eventually(() => [silent.sockets.length, clock.pending]).toEqual([2, [10_000]]);
    await transport.close();
    await second;
    await eventually(() => silent.sockets.every(({ destroyed }) => destroyed)).toBe(true);
    expect(clock.pending).toEqual([]);
  });

  test("gzip is asked for unless compression is disabled", async () => {
    const mock = await serve();
    for (const disableCompression of [false, true])
      await (await open({ server: mock.url, disableCompression })).request(GET);
    expect(mock.requests.map(({ headers }) => headers["accept-encoding"])).toEqual(["gzip", undefined]);
  });
});

describe("TLS", () => {
  test("the server must be signed by the authority and bear the expected name", async () => {
    const { url: server } = await serveTls();
    const outcome = async (options: object) =>
      (await open({ server, ...options })).request(GET).then(
        ({ status }) => status,
        (error: { code: string }) => error.code,
      );
    expect(await outcome({})).toMatch(/CERT|SIGNATURE/);
    expect(await outcome({ ca: new CertificateAuthority().cert })).toMatch(/CERT|SIGNATURE/);
    expect(await outcome({ insecureSkipTlsVerify: true })).toBe(200);
    expect(await outcome({ ca, tlsServerName: "kubernetes.default.svc" })).toBe(200);
    expect(await outcome({ ca, tlsServerName: "other.test" })).toBe("ERR_TLS_CERT_ALTNAME_INVALID");
    expect(await outcome({ ca, tlsServerName: "127.0.0.9" })).toBe("ERR_TLS_CERT_ALTNAME_INVALID");
  });

  test("with no authority given, the system's roots are trusted, and only then", async () => {
    const [{ url: server }, files] = [await serveTls(), folder()];
    const other = new CertificateAuthority().cert;
    const env = { SSL_CERT_FILE: files.write("bundle.pem", `# a comment\n${other}\n${ca}`) };
    expect((await (await open({ server, env })).request(GET)).status).toBe(200);
    for (const options of [{}, { env, ca: other }, { env: { SSL_CERT_FILE: `${files.path}/none` } }]) {
      const failure = await failureOf((await open({ server, ...options })).request(GET));
      expect(failure.message).toMatch(/certificate/);
    }
  });

  test("rotated certificate files are used after 5 minutes, and end the streams of the old ones", async () => {
    const mock = await serveTls((response, { url }) =>
      url === "/watch" ? response.write("a") : json(response),
    );
    const [files, clock] = [folder(), new ManualClock()];
    const issue = (name: string) => {
      const { cert, key } = authority.issueClient(name, []);
      return { certFile: files.write("tls.crt", cert), keyFile: files.write("tls.key", key) };
    };
    const transport = await open({ server: mock.url, ca, clock, ...issue("first") });
    const watch = failureOf(buffer((await transport.stream({ ...GET, path: "/watch" })).body));
    files.write("tls.crt", authority.issueClient("half-written", []).cert);
    await clock.advance(300_000);
    await transport.request(GET);
    issue("second");
    await transport.request(GET);
    expect(mock.requests.map(({ client }) => client)).toEqual(["first", "first", "second"]);
    expect(await watch).toSatisfy(isNetworkError);
  });

  test("unusable material fails connect, and is not quoted", async () => {
    const [{ cert }, { key }] = [authority.issueClient("a", []), authority.issueClient("b", [])];
    for (const [options, message] of [
      [{ cert, key }, "not a PEM pair"],
      [{ cert }, "without its key"],
      [{ cert, keyFile: key }, "as a path"],
      [{ ca: "nonsense" }, "no PEM certificate"],
      [{ ca, insecureSkipTlsVerify: true }, "verification is off"],
    ] as const) {
      const error = await failureOf(open({ server: "https://127.0.0.1:1", ...options }));
      expect(error).toSatisfy(isConfigError);
      expect(error.message).toContain(message);
      expect(inspect(error, { depth: null })).not.toContain(key.split("\n")[1]);
    }
  });
});

test("a Bun that would send requests in the clear is refused", async () => {
  const mock = await serveTls();
  onTestFinished(() => void delete process.versions.bun);
  process.versions.bun = "1.3.14";
  await expect(open({ server: mock.url, ca })).rejects.toThrow("needs Bun 1.4 or later, and this is 1.3.14");
  process.versions.bun = "1.4.5";
  const pods = new DynamicClient(await open({ server: mock.url, ca })).resource(
    { group: "", version: "v1", resource: "pods" },
    "a",
  );
  await expect(pods.exec("web", ["x"])).rejects.toThrow("needs Bun 1.5 or later");
  expect(mock.sockets).toEqual([]);
});

describe("proxies", () => {
  test("a plain HTTP request is forwarded whole", async () => {
    const proxy = await httpProxy({ login: "me:pass" });
    const transport = await open({
      server: "http://127.0.0.1:1",
      proxyUrl: `http://me:pass@${proxy.address}`,
    });
    await transport.request(GET);
    expect(proxy.targets).toEqual(["http://127.0.0.1:1/api"]);
  });

  test("SOCKS5 is given a name or an address", async () => {
    const [{ port }, proxy] = [await serve(), await socksProxy()];
    for (const host of ["localhost", "127.0.0.1", "[::1]"]) {
      await (
        await open({ server: `http://${host}:${port}`, proxyUrl: `socks5://${proxy.address}` })
      ).request(GET);
    }
    expect(proxy.targets).toEqual(
      ["localhost", "127.0.0.1", "1".padStart(32, "0")].map((host) => `${host}:${port}`),
    );
  });

  test("a refusal names the proxy and not its password", async () => {
    const { url: server } = await serveTls();
    const [web, socks] = [await httpProxy({ login: "me:right" }), await socksProxy("me:right")];
    for (const [proxyUrl, message] of [
      [`http://me:wrong-password@${web.address}`, `the proxy ${web.address} answered 407`],
      [`socks5://me:wrong-password@${socks.address}`, "refused the user name or password"],
      [`socks5://${socks.address}`, "asks for credentials"],
    ]) {
      const error = await failureOf((await open({ server, ca, proxyUrl })).request(GET));
      expect(error).toMatchObject({ code: "ERR_PROXY", message: expect.stringContaining(message ?? "") });
      expect(inspect(error, { depth: null })).not.toContain("wrong-password");
    }
    await expect(open({ server, proxyUrl: "socks4://127.0.0.1" })).rejects.toThrow("http, https or socks5");
  });

  test.each([
    ["SSH-2.0-OpenSSH\r\n", "does not speak HTTP"],
    ["", "closed the connection"],
  ])("one that answers %j is named", async (answer, fault) => {
    const { port } = await listen(
      net.createServer((socket) => socket.once("data", () => socket.end(answer))),
    );
    const transport = await open({
      server: (await serveTls()).url,
      ca,
      proxyUrl: `http://127.0.0.1:${port}`,
    });
    await expect(transport.request(GET)).rejects.toThrow(`the proxy 127.0.0.1:${port} ${fault}`);
  });

  test("the environment's is used for a host that is not loopback", async () => {
    const [{ port }, proxy] = [await serveTls(), await httpProxy()];
    // Only the proxy sees this name. It is under .localhost, so it could never lead off this machine.
    const server = `https://cluster.localhost:${port}`;
    const transport = await open({
      server,
      ca,
      tlsServerName: "localhost",
      env: { https_proxy: proxy.address },
    });
    await transport.request(GET);
    expect(proxy.targets).toEqual([`cluster.localhost:${port}`]);
  });

  test.each([
    ["https://api.corp.test", "", true],
    ["https://localhost", "", false],
    ["https://127.0.0.2", "", false],
    ["https://[::1]", "", false],
    ["http://api.corp.test", "", false],
    ["https://api.corp.test", "*", false],
    ["https://api.corp.test", "other.test, CORP.test", false],
    ["https://corp.test", "corp.test", false],
    ["https://corp.test", ".corp.test", true],
    ["https://api.corp.test", "*.corp.test", false],
    ["https://notcorp.test", "corp.test", true],
    ["https://corp.test", "corp.test:443", false],
    ["https://corp.test:6443", "corp.test:443", true],
    ["https://192.0.2.7", "192.0.2.0/24", false],
    ["https://192.0.2.7", "192.0.2.8/29,2.7,192.0.2.0/99", true],
    ["https://192.0.2.7:6443", "192.0.2.7:6443", false],
    ["https://[2001:db8::1]", "2001:db8::/32", false],
    ["https://[2001:db8::1]", "[2001:db8:0::1]:443", false],
  ])("choosing for %s with NO_PROXY=%j: proxied is %s", (server, NO_PROXY, proxied) => {
    const proxy = chooseProxy(new URL(server), undefined, { HTTPS_PROXY: "127.0.0.1:3128", NO_PROXY });
    expect(proxy?.href).toBe(proxied ? "http://127.0.0.1:3128/" : undefined);
  });
});

test("outside a page, a transport for a path can be made and sends nothing", async () => {
  const fetch = vi.fn();
  for (const server of ["/", "/k8s"]) {
    const request = createFetchTransport({ server, token: "t", fetch }).request({
      method: "GET",
      path: "/version",
    });
    await expect(request).rejects.toMatchObject({
      name: "ConfigError",
      message: expect.stringContaining("not a path"),
    });
  }
  expect(fetch).not.toHaveBeenCalled();
});

test("a sandboxed frame has no origin to take a path from", () => {
  vi.stubGlobal("location", { origin: "null" });
  onTestFinished(() => void vi.unstubAllGlobals());
  expect(() => createFetchTransport({ server: "/k8s" })).toThrow("must be an http or https URL");
});

test("a login in the server's URL is sent as its bytes", async () => {
  const mock = await serve();
  const server = mock.url.replace("//", "//mé:p%40ss%@");
  for (const transport of [createFetchTransport({ server }), await open({ server })])
    await transport.request({ method: "GET", path: "/version" });
  const expected = `Basic ${Buffer.from("mé:p@ss%").toString("base64")}`;
  expect(mock.requests.map(({ headers }) => headers.authorization)).toEqual([expected, expected]);
});

test("fetch refuses to merge two impersonated groups into one", async () => {
  const mock = await serve();
  const transport = createFetchTransport({
    server: mock.url,
    impersonate: { user: "a", groups: ["x", "y"] },
  });
  await expect(transport.request(GET)).rejects.toThrow("cannot repeat the impersonate-group header");
  expect(mock.requests).toEqual([]);
});
