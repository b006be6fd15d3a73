import { once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import http from "node:http";
import https from "node:https";
import net from "node:net";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { text } from "node:stream/consumers";
import type { TLSSocket } from "node:tls";
import { connect, type ConnectOptions, type Transport } from "kgen/runtime";
import { expect, onTestFinished } from "vitest";
import { CertificateAuthority } from "../../src/testing/cluster/certificates.js";

export const authority = new CertificateAuthority();

interface Received {
  method: string;
  url: string;
  headers: http.IncomingHttpHeaders;
  body: string;
  /** The name in the client's certificate. */
  client: unknown;
}

export type Handler = (response: http.ServerResponse, request: Received, count: number) => unknown;

export interface Listening {
  port: number;
  /** Every connection so far, open or closed. */
  sockets: net.Socket[];
}

export interface Mock extends Listening {
  url: string;
  requests: Received[];
}

/** Listens on loopback until the test ends. */
export async function listen(server: net.Server): Promise<Listening> {
  const sockets: net.Socket[] = [];
  server.on("connection", (socket) => sockets.push(socket.on("error", () => {})));
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    for (const socket of sockets) socket.destroy();
    server.close();
  });
  return { port: (server.address() as net.AddressInfo).port, sockets };
}

export function json(response: http.ServerResponse, body: unknown = {}, code = 200, headers = {}): void {
  response.writeHead(code, { "content-type": "application/json", ...headers }).end(JSON.stringify(body));
}

export async function serve(handler: Handler = (response) => json(response), tls = false): Promise<Mock> {
  const requests: Received[] = [];
  const listener: http.RequestListener = (incoming, response) => {
    const { method = "", url = "", headers, socket } = incoming;
    const client = tls ? (socket as TLSSocket).getPeerCertificate().subject?.CN : undefined;
    text(incoming).then(
      (body) => {
        const request = { method, url, headers, body, client };
        return handler(response, request, requests.push(request));
      },
      () => {},
    );
  };
  const certificates = { ...authority.issueServer(), ca: authority.cert };
  const server = tls
    ? https.createServer({ ...certificates, requestCert: true, rejectUnauthorized: false }, listener)
    : http.createServer(listener);
  server.keepAliveTimeout = 0;
  const listening = await listen(server);
  return { ...listening, url: `${tls ? "https" : "http"}://127.0.0.1:${listening.port}`, requests };
}

export const serveTls = (handler?: Handler): Promise<Mock> => serve(handler, true);

/** Connects without the machine's environment, until the test ends. */
export async function open(options: ConnectOptions): Promise<Transport> {
  const transport = await connect({ env: { KUBERC: "off" }, ...options });
  onTestFinished(() => transport.close());
  return transport;
}

export const GET = { method: "GET", path: "/api" } as const;
export const POST = { method: "POST", path: "/api", body: {} } as const;

export async function failureOf(work: Promise<unknown>): Promise<Error & { code?: unknown }> {
  const outcome = await work.then(
    () => undefined,
    (error: Error) => error,
  );
  if (outcome === undefined) throw new Error("expected a failure");
  return outcome;
}

export interface Folder {
  path: string;
  /** Writes text as it is and anything else as JSON. Returns the file's path. */
  write(name: string, content: unknown): string;
}

/** A folder that lasts until the test ends. */
export function folder(): Folder {
  const path = mkdtempSync(join(tmpdir(), "kgen-rest-"));
  onTestFinished(() => rmSync(path, { recursive: true, force: true }));
  return {
    path,
    write(name, content) {
      const file = join(path, name);
      mkdirSync(dirname(file), { recursive: true });
      writeFileSync(
        file,
        typeof content === "string" || Buffer.isBuffer(content) ? content : JSON.stringify(content),
      );
      return file;
    },
  };
}

/** A kubeconfig of one context, whose three entries are called `name`. */
export function kubeconfigOf(cluster: object, user: object = {}, name = "only"): Record<string, unknown> {
  return {
    "current-context": name,
    clusters: [{ name, cluster }],
    users: [{ name, user }],
    contexts: [{ name, context: { cluster: name, user: name } }],
  };
}

export function trusted({ url }: { url: string }): Record<string, string> {
  return { server: url, "certificate-authority-data": btoa(authority.cert) };
}

/** `expect.poll`, with patience for a loaded machine. */
export function eventually<T>(read: () => T) {
  return expect.poll(read, { timeout: 30_000, interval: 5 });
}
