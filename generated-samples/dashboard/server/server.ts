// Serves the page on loopback, and beside it the part of the Kubernetes API that the page uses.
import { once } from "node:events";
import { createServer, type Server } from "node:http";
import type { AddressInfo } from "node:net";
import { basename, extname } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { isFromOwnPage, isNeededByPage, pathOf } from "./guards.js";
import { forward, forwardUpgrade, refuse, refuseUpgrade, type Upstream } from "./proxy.js";

const HEADERS = new Map([
  ["cache-control", "no-store"],
  ["content-security-policy", "default-src 'self'; base-uri 'none'; frame-ancestors 'none'"],
  ["x-content-type-options", "nosniff"],
]);

const CONTENT_TYPES: Record<string, string> = {
  ".html": "text/html; charset=utf-8",
  ".css": "text/css; charset=utf-8",
  ".js": "text/javascript; charset=utf-8",
  ".svg": "image/svg+xml",
};

export async function serveDashboard(upstream: Upstream): Promise<{ url: string; server: Server }> {
  const files = await buildPage();
  const server = createServer((request, reply) => {
    reply.setHeaders(HEADERS);
    const path = pathOf(request) === "/" ? "/index.html" : pathOf(request);
    const file = request.method === "GET" ? files.get(path) : undefined;
    if (!isFromOwnPage(request)) refuse(reply, 403, "only the dashboard's own page may ask");
    else if (file) reply.writeHead(200, { "content-type": CONTENT_TYPES[extname(path)] }).end(file);
    else if (isNeededByPage(request)) forward(upstream, request, reply);
    else refuse(reply, 403, "the dashboard does not forward this request");
  });
  server.on("upgrade", (request, socket) => {
    socket.on("error", () => socket.destroy());
    const isWebSocket = request.method === "GET" && request.headers.upgrade?.toLowerCase() === "websocket";
    if (isWebSocket && isFromOwnPage(request) && isNeededByPage(request))
      forwardUpgrade(upstream, request, socket);
    else refuseUpgrade(socket, 403);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, server };
}

/** The page's files, by path. They are held in memory, so no request can name a file on disk. */
async function buildPage(): Promise<Map<string, Uint8Array>> {
  const { outputFiles } = await build({
    absWorkingDir: fileURLToPath(new URL("../page", import.meta.url)),
    entryPoints: ["index.html", "icon.svg", "style.css", "main.tsx"],
    loader: { ".html": "copy", ".svg": "copy" },
    bundle: true,
    minify: true,
    format: "esm",
    jsx: "automatic",
    outdir: "out",
    write: false,
  });
  return new Map(outputFiles.map(({ path, contents }) => [`/${basename(path)}`, contents]));
}
