import { once } from "node:events";
import { type IncomingHttpHeaders, type IncomingMessage, request } from "node:http";
import { createServer } from "node:https";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { afterAll, beforeAll, beforeEach, expect, test } from "vitest";
import { WebSocket, WebSocketServer } from "ws";
import { serveDashboard } from "../../generated-samples/dashboard/server/server.js";
import { CertificateAuthority } from "../../src/testing/cluster/certificates.js";

const TOKEN = "the-token-of-the-dashboard";
const MANORS = "/apis/farm.example.com/v1/namespaces/default/manors";
const UPGRADE = {
  connection: "upgrade",
  upgrade: "websocket",
  "sec-websocket-key": "AAAAAAAAAAAAAAAAAAAAAA==",
  "sec-websocket-version": "13",
};
const ANOTHER_USER = {
  authorization: "Bearer other",
  "impersonate-user": "admin",
  "impersonate-group": "system:masters",
  "x-remote-user": "admin",
  cookie: "session=other",
};

/** What reached the stand-in for the API server. */
let received: { method?: string; url?: string; headers: IncomingHttpHeaders; body?: string }[];
let dashboard: Awaited<ReturnType<typeof serveDashboard>>;
let port: number;

const authority = new CertificateAuthority();
const upstream = createServer(authority.issueServer(), (incoming, reply) => {
  const { method, url, headers } = incoming;
  void text(incoming).then((body) => {
    received.push({ method, url, headers, body });
    reply.writeHead(200, { "set-cookie": "a=b", "access-control-allow-origin": "*" });
    if (url?.endsWith("watch=true")) reply.write("first\n");
    else reply.end("{}");
  });
});
const watches = new WebSocketServer({
  server: upstream,
  verifyClient: ({ req }, done) => done(!req.url?.endsWith("refused"), 429),
}).on("connection", (socket, { url, headers }) => {
  received.push({ url, headers });
  socket.send("first");
});

beforeAll(async () => {
  await once(upstream.listen(0, "127.0.0.1"), "listening");
  const url = `https://127.0.0.1:${(upstream.address() as AddressInfo).port}`;
  dashboard = await serveDashboard({ url, ca: authority.cert, token: TOKEN });
  ({ port } = dashboard.server.address() as AddressInfo);
});
beforeEach(() => void (received = []));
afterAll(() => [upstream, dashboard.server].forEach((server) => server.close().closeAllConnections()));

/** Sends the path as it is, where `fetch` would tidy it. */
function ask(method: string, path: string, headers: object = { origin: dashboard.url }, body?: string) {
  return new Promise<IncomingMessage>((resolve, reject) => {
    request({ host: "127.0.0.1", port, method, path, headers: { ...headers }, agent: false }, resolve)
      .on("upgrade", (answer, socket) => (socket.destroy(), resolve(answer)))
      .on("error", reject)
      .end(body);
  });
}

test("it listens on loopback, and its files hold no credential", async () => {
  expect(dashboard.server.address()).toMatchObject({ address: "127.0.0.1" });
  for (const path of ["/", "/?from=bookmark", "/main.js", "/style.css", "/icon.svg"]) {
    const answer = await ask("GET", path, { "sec-fetch-site": "none", host: `localhost:${port}` });
    expect(answer.statusCode).toBe(200);
    expect(answer.headers["content-security-policy"]).toContain("frame-ancestors 'none'");
    expect(JSON.stringify(answer.headers) + (await text(answer))).not.toContain(TOKEN);
  }
});

test("it answers no other origin", async () => {
  const strangers = [
    { host: `rebound.example:${port}`, origin: `http://rebound.example:${port}` },
    { host: `127.0.0.1.example:${port}` },
    { origin: "http://other.example" },
    { origin: "null" },
    { origin: `http://127.0.0.1:${port + 1}` },
    { origin: `https://127.0.0.1:${port}` },
    { "sec-fetch-site": "cross-site" },
    { "sec-fetch-site": "same-site", origin: dashboard.url },
  ];
  for (const headers of strangers) {
    const answers = await Promise.all([
      ask("GET", "/", headers),
      ask("GET", `/k8s${MANORS}`, headers),
      ask("POST", `/k8s${MANORS}`, headers),
      ask("OPTIONS", `/k8s${MANORS}`, headers),
      ask("GET", `/k8s${MANORS}?watch=true`, { ...headers, ...UPGRADE }),
    ]);
    for (const { statusCode } of answers) expect(statusCode, JSON.stringify(headers)).toBe(403);
  }
  expect((await ask("DELETE", `/k8s${MANORS}/web`, {})).statusCode).toBe(403);
  expect((await ask("GET", `/k8s${MANORS}?watch=true`, UPGRADE)).statusCode).toBe(403);
  expect(received).toEqual([]);
});

test("it forwards no request that the page does not need", async () => {
  const paths = [
    "/k8s/api/v1/namespaces/default/secrets",
    "/k8s/apis/farm.example.com/v1/manors",
    `/k8s${MANORS.replace("default", "kube-system")}`,
    `/k8s/${MANORS}`,
    `${dashboard.url}/k8s${MANORS}`,
    "/../server/server.ts",
    "/crd.yaml",
    ...[
      "x",
      "/",
      "/..",
      "/../scale",
      "/web/../../barns",
      "/%2e%2e",
      "/a%2F..%2F..",
      "/a\\..",
      "/a#",
      "/a/status",
    ].map((rest) => `/k8s${MANORS}${rest}`),
  ];
  for (const path of paths) {
    for (const method of ["GET", "POST", "PUT", "PATCH", "DELETE"])
      expect((await ask(method, path)).statusCode, `${method} ${path}`).toBe(403);
    expect((await ask("GET", path, { origin: dashboard.url, ...UPGRADE })).statusCode, path).toBe(403);
  }
  // That would delete every Manor.
  expect((await ask("DELETE", `/k8s${MANORS}`)).statusCode).toBe(403);
  expect((await ask("PUT", `/k8s${MANORS}/web`)).statusCode).toBe(403);
  const otherProtocol = { origin: dashboard.url, ...UPGRADE, upgrade: "SPDY/3.1" };
  expect((await ask("GET", `/k8s${MANORS}`, otherProtocol)).statusCode).toBe(403);
  expect(received).toEqual([]);
});

test.each([
  ["GET", `${MANORS}?limit=500`],
  ["POST", MANORS],
  ["PUT", `${MANORS}/web.example/scale`],
  ["DELETE", `${MANORS}/web`],
])("%s %s passes with its body, as the dashboard's user alone", async (method, url) => {
  const framing = { "content-type": "application/json", "transfer-encoding": "chunked" };
  const answer = await ask(
    method,
    `/k8s${url}`,
    { origin: dashboard.url, ...framing, ...ANOTHER_USER },
    "[1]",
  );
  expect(await text(answer)).toBe("{}");
  expect(Object.keys(answer.headers).filter((name) => /cookie|access-control/.test(name))).toEqual([]);
  const added = { authorization: `Bearer ${TOKEN}`, host: expect.any(String), connection: "keep-alive" };
  expect(received).toEqual([{ method, url, body: "[1]", headers: { ...framing, ...added } }]);
});

test("a WebSocket passes as the dashboard's user alone, and ends with the page's", async () => {
  const protocols = "kgen, base64url.bearer.authorization.k8s.io.b3RoZXI";
  const headers = { ...ANOTHER_USER, "sec-websocket-protocol": protocols };
  const socket = new WebSocket(`${dashboard.url}/k8s${MANORS}?watch=true`, {
    origin: dashboard.url,
    headers,
  });
  expect(String(await once(socket, "message"))).toMatch(/^first/);
  expect(received[0]!.headers).toEqual({
    ...UPGRADE,
    connection: "Upgrade",
    "sec-websocket-key": expect.any(String),
    host: expect.any(String),
    origin: dashboard.url,
    authorization: `Bearer ${TOKEN}`,
  });
  socket.terminate();
  await expect.poll(() => watches.clients.size).toBe(0);
  const refused = await ask("GET", `/k8s${MANORS}?refused`, { origin: dashboard.url, ...UPGRADE });
  expect(refused.statusCode).toBe(429);
});

test("a watch over HTTP is streamed, and ends with the page's", async () => {
  const forwarded = once(upstream, "request");
  const answer = await ask("GET", `/k8s${MANORS}?watch=true`);
  expect(String(await once(answer, "data"))).toBe("first\n");
  const [, reply] = await forwarded;
  answer.destroy();
  await once(reply, "close");
});
