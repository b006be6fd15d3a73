import { once } from "node:events";
import { createServer, type RequestListener, type Server } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { build, type BuildOptions } from "esbuild";
import { type Browser, chromium, type Page } from "playwright-core";
import { afterAll, beforeAll, onTestFinished } from "vitest";
import { findProgram, foldersOf } from "../../src/runtime/host/find-program.js";
import { HANDSHAKE_TIMEOUT_MS } from "../../src/runtime/rest/watch-socket.js";
import { root } from "./paths.js";

const executablePath = findProgram("chromium", foldersOf(process.env["PATH"]));

/** Guard a suite with it. Under CI, a missing Chromium is a failure. */
export const hasBrowser = executablePath !== undefined;

if (!hasBrowser) {
  const missing = "there is no chromium on PATH; install Debian's package of that name";
  if (process.env["CI"] === "true") throw new Error(missing);
  const rule = "!".repeat(100);
  console.error(`\n${rule}\nSKIPPING EVERY TEST THAT NEEDS A BROWSER: ${missing}\n${rule}\n`);
}

/** Chromium reaches loopback and nothing else. */
const OFFLINE = [
  "--disable-background-networking",
  "--no-proxy-server",
  "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
];

/** A busy machine must not turn a WebSocket into a fetch. */
const PATIENT_HANDSHAKES = `{
  const { setTimeout } = window;
  window.setTimeout = (call, ms, ...rest) => setTimeout(call, ms === ${HANDSHAKE_TIMEOUT_MS} ? 60_000 : ms, ...rest);
}`;

/**
 * Starts Chromium for the enclosing suite. Inside a test, the function that it returns opens a URL in a page with
 * cookies and connections of its own, which is closed when the test ends. Any certificate is accepted.
 */
export function useBrowser(): (url: string) => Promise<Page> {
  let browser: Browser | undefined;
  beforeAll(async () => {
    browser = await chromium.launch({ executablePath: executablePath!, args: OFFLINE });
  });
  afterAll(() => browser?.close());
  return async (url) => {
    const context = await browser!.newContext({ ignoreHTTPSErrors: true });
    onTestFinished(() => context.close());
    await context.addInitScript(PATIENT_HANDSHAKES);
    const page = await context.newPage();
    await page.goto(url);
    return page;
  };
}

/** Bundles a page's TypeScript or TSX as one module. `kgen/…` is the source, as in other tests. */
export async function bundlePage(
  source: string,
  resolveDir: string,
  options: BuildOptions = {},
): Promise<string> {
  const { outputFiles } = await build({
    stdin: { contents: source, resolveDir, loader: "tsx" },
    bundle: true,
    format: "esm",
    jsx: "automatic",
    ...options,
    write: false,
    alias: {
      "kgen/runtime": join(root, "src/runtime/public.ts"),
      "kgen/react": join(root, "src/runtime/react/index.ts"),
      "kgen/validation": join(root, "src/schema/public.ts"),
      ...options.alias,
    },
  });
  return outputFiles[0]!.text;
}

/** Answers `/` with a page that has `<div id="root">` and runs the script. Other requests go to `otherwise`. */
export function pageListener(script: string, otherwise?: RequestListener): RequestListener {
  const html =
    '<!doctype html><link rel="icon" href="data:,"><div id="root"></div><script type="module" src="/page.js"></script>';
  return (request, reply) => {
    const send = (type: string, body: string): void =>
      void reply.writeHead(200, { "content-type": `${type}; charset=utf-8` }).end(body);
    if (request.url === "/") send("text/html", html);
    else if (request.url === "/page.js") send("text/javascript", script);
    else if (otherwise) otherwise(request, reply);
    else reply.writeHead(404).end();
  };
}

/** Serves such a page on loopback until the test ends. */
export async function servePage(
  script: string,
  otherwise?: RequestListener,
): Promise<{ url: string; server: Server }> {
  const server = createServer(pageListener(script, otherwise));
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, server };
}
