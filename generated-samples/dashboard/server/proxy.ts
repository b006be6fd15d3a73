// Forwards the page's requests and WebSockets to the API server, with a token that the page never sees.
import {
  type ClientRequest,
  type IncomingHttpHeaders,
  type IncomingMessage,
  type ServerResponse,
  STATUS_CODES,
} from "node:http";
import { request as httpsRequest } from "node:https";
import { type Duplex, pipeline } from "node:stream";
import { API_PREFIX } from "../settings.js";

export interface Upstream {
  /** The API server. */
  url: string;
  /** Its certificate authority, as PEM. */
  ca: string;
  token: string;
}

// Only these pass. Authorization, Impersonate-*, cookies and subprotocols could each stand for another user.
const REQUEST_HEADERS = ["accept", "content-type", "content-length", "transfer-encoding"];
const REPLY_HEADERS = ["content-type", "retry-after", "warning"];
const UPGRADE_HEADERS = ["connection", "upgrade", "origin", "sec-websocket-key", "sec-websocket-version"];

export function forward(upstream: Upstream, request: IncomingMessage, reply: ServerResponse): void {
  const outgoing = send(upstream, request, REQUEST_HEADERS);
  outgoing.on("response", (answer) => {
    reply.writeHead(answer.statusCode ?? 502, pick(answer.headers, REPLY_HEADERS)).flushHeaders();
    pipeline(answer, reply, () => {});
  });
  outgoing.on("error", () => {
    if (reply.headersSent) reply.destroy();
    else refuse(reply, 502, "the API server cannot be reached");
  });
  reply.on("close", () => outgoing.destroy());
  request.pipe(outgoing);
}

export function forwardUpgrade(upstream: Upstream, request: IncomingMessage, page: Duplex): void {
  const outgoing = send(upstream, request, UPGRADE_HEADERS);
  // Nothing that the page sends passes before this, or it could be a second request that no guard has seen.
  outgoing.on("upgrade", ({ headers }, server, head) => {
    const accept = `sec-websocket-accept: ${headers["sec-websocket-accept"]}`;
    page.write(
      `HTTP/1.1 101 Switching Protocols\r\nconnection: upgrade\r\nupgrade: websocket\r\n${accept}\r\n\r\n`,
    );
    page.write(head);
    pipeline(page, server, page, () => {});
  });
  outgoing.on("response", ({ statusCode = 502 }) => refuseUpgrade(page, statusCode));
  outgoing.on("error", () => refuseUpgrade(page, 502));
  page.on("close", () => outgoing.destroy());
  outgoing.end();
}

/** As a Kubernetes `Status`, so that the page's client reports the message. */
export function refuse(reply: ServerResponse, code: number, message: string): void {
  const status = { apiVersion: "v1", kind: "Status", status: "Failure", code, message };
  reply.writeHead(code, { "content-type": "application/json" }).end(JSON.stringify(status));
}

export function refuseUpgrade(page: Duplex, code: number): void {
  page.end(`HTTP/1.1 ${code} ${STATUS_CODES[code]}\r\nconnection: close\r\n\r\n`, () => page.destroy());
}

function send({ url, ca, token }: Upstream, request: IncomingMessage, names: string[]): ClientRequest {
  return httpsRequest(url, {
    ca,
    method: request.method,
    path: request.url?.slice(API_PREFIX.length),
    headers: { ...pick(request.headers, names), authorization: `Bearer ${token}` },
  });
}

function pick(headers: IncomingHttpHeaders, names: string[]): IncomingHttpHeaders {
  return Object.fromEntries(Object.entries(headers).filter(([name]) => names.includes(name)));
}
