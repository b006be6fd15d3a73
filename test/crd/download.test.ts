import { text } from "node:stream/consumers";
import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { download } from "../../src/generator/sources/documents/download.js";
import { emit } from "../support/generate.js";
import { authority, eventually, folder, serve, serveTls } from "../rest/mocks.js";
import { httpProxy } from "../rest/proxies.js";

test("a redirect is followed, and the login stays with its origin", async () => {
  const store = await serve((response) =>
    response.writeHead(200, { "content-encoding": "gzip" }).end(gzipSync("kind: Barn")),
  );
  const site = await serve((response, { url }) =>
    response.writeHead(302, { location: url === "/latest" ? "v1" : `${store.url}/file?signed=1` }).end(),
  );
  expect(await text(download(`http://me:p%40ss@127.0.0.1:${site.port}/latest`, {}))).toBe("kind: Barn");
  const login = `Basic ${btoa("me:p@ss")}`;
  expect(
    [...site.requests, ...store.requests].map(({ url, headers }) => [url, headers.authorization]),
  ).toEqual([
    ["/latest", login],
    ["/v1", login],
    ["/file?signed=1", undefined],
  ]);
  await eventually(() => [...site.sockets, ...store.sockets].filter(({ destroyed }) => !destroyed)).toEqual(
    [],
  );
});

test("the environment's proxy is used", async () => {
  const proxy = await httpProxy({ login: "me:secret" });
  // Only the proxy sees this name, and answers for it.
  const url = "http://crds.localhost/farm.yaml";
  expect(await text(download(url, { HTTP_PROXY: `http://me:secret@${proxy.address}` }))).toBe("{}");
  expect(proxy.targets).toEqual([url]);
});

test("the system's roots are trusted", async () => {
  const { url } = await serveTls();
  await expect(text(download(url, {}))).rejects.toThrow(/certificate/);
  expect(await text(download(url, { SSL_CERT_FILE: folder().write("roots.pem", authority.cert) }))).toBe(
    "{}",
  );
});

test.each([
  ["/loop", "it redirects more than 20 times"],
  ["/file", "it redirects to something that is not an http(s) URL"],
  ["/cut", "the connection ended before the whole file had come"],
])("%s is refused with its cause", async (path, cause) => {
  const site = await serve((response, { url }) =>
    url === "/cut"
      ? response.write("kind: Barn\n", () => response.destroy())
      : response.writeHead(307, { location: url === "/loop" ? url : "file:///farm.yaml" }).end(),
  );
  const { messages } = await emit({ inputs: [site.url + path] });
  expect(messages).toEqual([expect.stringContaining(`cannot be downloaded: ${cause}`)]);
});
