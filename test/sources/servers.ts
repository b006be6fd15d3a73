// What git and helm talk to, on loopback.
import { spawn } from "node:child_process";
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { createServer, type IncomingMessage, type RequestListener } from "node:http";
import type { AddressInfo } from "node:net";
import { dirname } from "node:path";
import { buffer } from "node:stream/consumers";
import { onTestFinished } from "vitest";
import { chart, folder, programs, run } from "./support.js";

export async function serve(listener: RequestListener) {
  const requests: string[] = [];
  const server = createServer((request, response) => {
    requests.push(request.url ?? "");
    listener(request, response);
  });
  await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => {
    server.closeAllConnections();
    server.close();
  });
  return { host: `127.0.0.1:${(server.address() as AddressInfo).port}`, requests };
}

/** Answers 401 to any other login than `user:password`. */
export function behindLogin(login: string | undefined, listener: RequestListener): RequestListener {
  return (request, response) => {
    if (login === undefined || request.headers.authorization === `Basic ${btoa(login)}`)
      listener(request, response);
    else response.writeHead(401, { "www-authenticate": 'Basic realm="test"' }).end();
  };
}

/** Answers the first request with 503. */
export function busyAtFirst(listener: RequestListener): RequestListener {
  let count = 0;
  return (request, response) =>
    void (count++ === 0 ? response.writeHead(503).end() : listener(request, response));
}

/** Git's own HTTP server, for the repository as /farm.git. */
export function gitBackend(repository: string): RequestListener {
  return (request, response) => {
    void answerAsGit(request, dirname(repository)).then((output) => {
      const end = output.indexOf("\r\n\r\n");
      const lines = output.toString("latin1", 0, end).split("\r\n");
      const headers = Object.fromEntries(lines.map((line) => line.split(": ")));
      response.writeHead(Number.parseInt(headers.Status ?? "200"), headers).end(output.subarray(end + 4));
    });
  };
}

function answerAsGit(request: IncomingMessage, root: string) {
  const url = new URL(request.url ?? "", "http://localhost");
  const env = {
    GIT_PROJECT_ROOT: root,
    GIT_HTTP_EXPORT_ALL: "1",
    REQUEST_METHOD: request.method,
    PATH_INFO: url.pathname,
    QUERY_STRING: url.search.slice(1),
    CONTENT_TYPE: request.headers["content-type"],
    HTTP_CONTENT_ENCODING: request.headers["content-encoding"],
    GIT_PROTOCOL: request.headers["git-protocol"] as string,
  };
  const child = spawn(programs["git"]!, ["http-backend"], { env, stdio: ["pipe", "pipe", "ignore"] });
  request.pipe(child.stdin.on("error", () => {}));
  return buffer(child.stdout);
}

export function packageChart(files: Record<string, string>, version = "1.0.0"): Buffer {
  const place = folder(chart(files, version));
  run(place.cwd, "helm", "package", "chart");
  return readFileSync(place.path(`farm-${version}.tgz`));
}

/** The chart `farm`, by version: as a repository at /, and as the registry's `charts/farm`. */
export function chartHost(versions: Map<string, Buffer>, { absoluteUrls = false } = {}): RequestListener {
  const digestOf = (content: Buffer) => `sha256:${createHash("sha256").update(content).digest("hex")}`;
  const json = (value: object) => Buffer.from(JSON.stringify(value));
  const manifestType = "application/vnd.oci.image.manifest.v1+json";
  return (request, response) => {
    const metadata = (version: string) => ({ apiVersion: "v2", name: "farm", version });
    const entries = [...versions.keys()].map((version) => ({
      ...metadata(version),
      urls: [`${absoluteUrls ? `http://${request.headers.host}/` : ""}farm-${version}.tgz`],
    }));
    const files = new Map<string, Buffer>([
      ["/index.yaml", json({ apiVersion: "v1", entries: { farm: entries } })],
      ["/v2/", json({})],
      ["/v2/charts/farm/tags/list", json({ name: "charts/farm", tags: [...versions.keys()] })],
    ]);
    const blob = (mediaType: string, content: Buffer) => {
      files.set(`/v2/charts/farm/blobs/${digestOf(content)}`, content);
      return { mediaType, digest: digestOf(content), size: content.length };
    };
    for (const [version, archive] of versions) {
      const manifest = json({
        schemaVersion: 2,
        mediaType: manifestType,
        config: blob("application/vnd.cncf.helm.config.v1+json", json(metadata(version))),
        layers: [blob("application/vnd.cncf.helm.chart.content.v1.tar+gzip", archive)],
      });
      files.set(`/farm-${version}.tgz`, archive);
      for (const name of [version, digestOf(manifest)])
        files.set(`/v2/charts/farm/manifests/${name}`, manifest);
    }
    const path = (request.url ?? "").split("?")[0]!;
    const content = files.get(path);
    if (content === undefined) return void response.writeHead(404).end();
    const type = path.includes("/manifests/") ? manifestType : "application/octet-stream";
    const headers = {
      "content-type": type,
      "content-length": content.length,
      "docker-content-digest": digestOf(content),
    };
    response.writeHead(200, headers).end(content);
  };
}
