import { once } from "node:events";
import { createSecureServer } from "node:http2";
import type { AddressInfo } from "node:net";
import { describe, expect, onTestFinished, test } from "vitest";
import { WebSocketServer } from "ws";
import { CertificateAuthority } from "../../src/testing/cluster/certificates.js";
import { hasBrowser, pageListener, servePage, useBrowser } from "../support/browser.js";
import { pageScript } from "./watching-page.js";

const event = (name: string, filler = "") =>
  JSON.stringify({ type: "ADDED", object: { metadata: { name }, filler } });
const NAMES = `async (events) => {
  const names = [];
  for await (const { object } of events) names.push(object.metadata.name);
  return names;
}`;

describe.skipIf(!hasBrowser)("createFetchTransport in a page", () => {
  const open = useBrowser();

  /** Over fetch, each watch has the one event `fetched`. */
  async function setUp(headers = {}) {
    const listener = pageListener(await pageScript());
    const { url, server } = await servePage("");
    server.removeAllListeners("request").on("request", (request, reply) => {
      for (const [name, value] of Object.entries(headers)) reply.setHeader(name, value as string);
      if (request.url!.includes("watch")) reply.end(event("fetched"));
      else listener(request, reply);
    });
    const sockets = new WebSocketServer({ server });
    onTestFinished(() => sockets.clients.forEach((socket) => socket.terminate()));
    return { url, sockets, page: await open(url) };
  }

  test("keeps the server's path, sends cookies, and reads text and binary messages without newlines", async () => {
    const { page, sockets } = await setUp({ "set-cookie": "session=1" });
    sockets.on("connection", (socket, { url, headers }) => {
      socket.send(event(url!));
      socket.send(Buffer.from(event(`${headers.cookie} é`)));
      socket.close();
    });
    expect(await page.evaluate(`(${NAMES})(manors(connect({ server: "/k8s" })).watch())`)).toEqual([
      "/k8s/apis/farm.example.com/v1/manors?watch=true",
      "session=1 é",
    ]);
  });

  test("takes no cookie to another origin in place of a token", async () => {
    const { page, url } = await setUp({ "access-control-allow-origin": "*" });
    const server = url.replace("127.0.0.1", "localhost");
    expect(await page.evaluate(`first(manors(connect({ server: "${server}" })).watch())`)).toBe(
      "ADDED fetched",
    );
  });

  test("uses fetch under a policy that forbids WebSockets, and frees each connection at its end", async () => {
    const { page } = await setUp({ "content-security-policy": "connect-src http:" });
    const watches = `Promise.all(Array.from({ length: 6 }, () => (${NAMES})(manors().watch())))`;
    expect(await page.evaluate(watches)).toEqual(Array(6).fill(["fetched"]));
  });

  test("ends a watch whose reader is 32 MiB behind, after the events that had come", async () => {
    const { page, sockets } = await setUp();
    const connected = once(sockets, "connection");
    await page.evaluate("events = manors().watch(); void events.next()");
    const [socket] = await connected;
    for (let index = 0; index < 40; index++) socket.send(event(String(index), "x".repeat(2 ** 20)));
    await once(socket, "close");
    const names = await page.evaluate(`(${NAMES})(events)`);
    expect(names).toEqual(Array.from({ length: 32 }, (_, index) => String(index + 1)));
  });

  test("sets no limit over HTTP/2", async () => {
    const watches: { end(text: string): void }[] = [];
    const listener = pageListener(await pageScript(), (_, reply) => {
      if (watches.push(reply) === 8) for (const watch of watches) watch.end(event("fetched"));
    });
    const server = createSecureServer(new CertificateAuthority().issueServer(), listener as () => void);
    await once(server.listen(0, "127.0.0.1"), "listening");
    onTestFinished(() => void server.close());
    const page = await open(`https://127.0.0.1:${(server.address() as AddressInfo).port}`);
    const all = `Promise.all(Array.from({ length: 8 }, (_, resourceVersion) => first(manors(connect({ fetch })).watch({ resourceVersion }))))`;
    expect(await page.evaluate(all)).toEqual(Array(8).fill("ADDED fetched"));
  });
});
