import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { createContext, runInContext } from "node:vm";
import { build, type BuildOptions } from "esbuild";
import { expect, test } from "vitest";
import { authority, folder, json, serve, serveTls } from "./mocks.js";

const RUNTIME = `${import.meta.dirname}/../../src/runtime/public.ts`;

async function bundle(contents: string, options: BuildOptions): Promise<string> {
  const stdin = { contents, resolveDir: `${import.meta.dirname}/../../src/runtime` };
  const { outputFiles, warnings } = await build({
    stdin,
    bundle: true,
    minify: true,
    ...options,
    write: false,
  });
  expect(warnings).toEqual([]);
  return outputFiles.map(({ text }) => text).join("");
}

test("the whole runtime bundles for the browser, and runs with only a browser's globals", async () => {
  const code = await bundle('export * from "./public.js"', {
    platform: "browser",
    format: "iife",
    globalName: "kgen",
  });
  const event = { type: "ADDED", object: { metadata: { name: "web" } } };
  const mock = await serve((response, { url }) =>
    url.includes("watch") ? response.end(`${JSON.stringify(event)}\n`) : json(response, event.object),
  );
  const web = {
    fetch,
    URL,
    AbortController,
    TextDecoder,
    TextEncoder,
    performance,
    setTimeout,
    clearTimeout,
    btoa,
  };
  const page = createContext({ ...web, location: { origin: mock.url } });
  const program = `(async () => {
    const transport = await kgen.connect({ server: "/k8s", token: "t" });
    const pods = new kgen.DynamicClient(transport).resource({ group: "", version: "v1", resource: "pods" }, "prod");
    const seen = [(await pods.get("web")).metadata.name];
    for await (const { type } of pods.watch()) seen.push(type);
    await transport.close();
    return JSON.stringify([...seen, await kgen.connect({ server: "/", ca: "x" }).catch((error) => error.message)]);
  })()`;
  const seen: unknown = JSON.parse(await runInContext(`${code};${program}`, page));
  expect(seen).toEqual(["web", "ADDED", expect.stringMatching(/^ca needs Node/)]);
  expect(mock.requests[0]).toMatchObject({
    url: "/k8s/api/v1/namespaces/prod/pods/web",
    headers: { authorization: "Bearer t" },
  });
});

test("one client on fetch bundles to at most 36 kB, without the YAML parser that a kubeconfig needs", async () => {
  const node = await bundle('export { connect, clientFor } from "kgen/runtime"', {
    platform: "node",
    format: "esm",
  });
  expect(node).toContain("YAMLException");
  const browser = await bundle('export { createFetchTransport, clientFor } from "kgen/runtime"', {
    format: "esm",
  });
  expect(browser).not.toMatch(/YAMLException|node:/);
  expect(browser.length).toBeLessThanOrEqual(36_000);
  const live = await bundle('export { createFetchTransport, SharedInformerFactory } from "kgen/runtime"', {
    format: "esm",
  });
  expect(live).not.toMatch(/YAMLException|node:|applyset/);
});

test("a dynamic client bundles without the YAML parser or an informer's cache", async () => {
  const code = await bundle('export { createFetchTransport, DynamicClient } from "kgen/runtime"', {
    format: "esm",
  });
  expect(code).toContain("applyset");
  expect(code).not.toMatch(/YAMLException|addEventHandler|finalStateUnknown/);
});

test("a bundle of the built runtime reads a kubeconfig in UTF-16 with merge keys", async () => {
  const mock = await serve((response) => json(response, {}));
  const text = `\uFEFFcurrent-context: 2024-01-01
base: &base { server: "${mock.url}/prefix" }
clusters: [{ name: c, cluster: { <<: *base } }]
contexts: [{ name: 2024-01-01, context: { cluster: c, namespace: prod } }]`;
  const kubeconfig = folder().write("config", Buffer.from(text, "utf16le"));
  const program = `import { connect } from "kgen/runtime";
    const transport = await connect(${JSON.stringify({ kubeconfig, env: {} })});
    console.log(transport.namespace, (await transport.request({ method: "GET", path: "/api" })).status);`;
  const file = folder().write("main.mjs", await bundle(program, { platform: "node", format: "esm" }));
  const { stdout } = await promisify(execFile)(process.execPath, [file], { env: {}, timeout: 60_000 });
  expect([stdout, mock.requests[0]?.url]).toEqual(["prod 200\n", "/prefix/api"]);
});

test("a program that never closes its transport lives for each request, and then ends", async () => {
  const mock = await serveTls();
  const program = `import { connect } from "./public.js";
    const transport = await connect(${JSON.stringify({ server: mock.url, ca: authority.cert, env: {}, timeoutMs: 0 })});
    for (const method of ["GET", "POST", "GET"]) console.log((await transport.request({ method, path: "/" })).status);`;
  const file = folder().write("main.mjs", await bundle(program, { platform: "node", format: "esm" }));
  const { stdout } = await promisify(execFile)(process.execPath, [file], { env: {}, timeout: 60_000 });
  expect(stdout).toBe("200\n200\n200\n");
});

test("a custom kind's client holds no code for streams", async () => {
  const kind = "../../generated-samples/crd/gen/farm.example.com/v1/index.js";
  const options = { platform: "node", format: "esm", alias: { "kgen/runtime": RUNTIME } } as const;
  const streams = /channel\.k8s\.io|Sec-WebSocket|portforward/;
  const client = `export { connect, clientFor } from "./public.js"; export { Manor } from "${kind}"`;
  expect(await bundle(client, options)).not.toMatch(streams);
  expect(await bundle('export { podConnections } from "./public.js"', options)).toMatch(streams);
});
