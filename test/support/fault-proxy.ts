import { once } from "node:events";
import type { ClientRequest, IncomingMessage, RequestListener, ServerResponse } from "node:http";
import { Agent, createServer, request as requestUpstream, type Server } from "node:https";
import type { AddressInfo, Socket } from "node:net";
import type { Duplex, Readable, Writable } from "node:stream";
import { CertificateAuthority } from "../../src/testing/cluster/certificates.js";

export interface ProxiedRequest {
  method: string;
  path: string;
  query: Record<string, string>;
  authorization: string | undefined;
  /** What a WebSocket offers. Undefined for any other request. */
  protocols: string[] | undefined;
  /** By `performance.now()`. */
  at: number;
  /** Undefined until it is answered. */
  status?: number | undefined;
}

export interface CannedReply {
  status: number;
  headers?: Record<string, string>;
  body?: unknown;
}

/** An HTTPS proxy on loopback, in front of a test's own API server, that goes wrong on request. */
export class FaultProxy {
  readonly requests: ProxiedRequest[] = [];
  /** Sees each request first. It may change the query or credentials, or answer in the server's place. */
  intercept: ((request: ProxiedRequest) => CannedReply | void) | undefined;
  /** What happens to a request for a WebSocket. */
  upgrades: "pass" | "refuse" | "hang" = "pass";
  /** How many WebSockets, and requests for one, are open. */
  openUpgrades = 0;
  readonly ca: string;
  readonly #upstream: string;
  readonly #agent: Agent;
  readonly #server: Server;
  /** TCP sockets by the client's port, since only they can send a reset. */
  readonly #sockets = new Map<number | undefined, Socket>();
  readonly #silenced = new WeakSet<Socket>();
  #isDown = false;
  #cutsNextEvent = false;

  /** `wrap` can answer some requests itself, such as those for a page. */
  static async start(
    upstream: { url: string; ca: string },
    wrap = (listener: RequestListener) => listener,
  ): Promise<FaultProxy> {
    const proxy = new FaultProxy(upstream);
    proxy.#server.on(
      "request",
      wrap((request, reply) => proxy.#serve(request, reply)),
    );
    await once(proxy.#server.listen(0, "127.0.0.1"), "listening");
    return proxy;
  }

  private constructor({ url, ca }: { url: string; ca: string }) {
    const authority = new CertificateAuthority();
    this.ca = authority.cert;
    this.#upstream = url;
    this.#agent = new Agent({ ca });
    this.#server = createServer(authority.issueServer());
    this.#server.on("upgrade", (request, client) => this.#upgrade(request, client));
    this.#server.keepAliveTimeout = 0;
    this.#server.on("connection", (socket: Socket) => {
      const port = socket.remotePort;
      this.#sockets.set(port, socket);
      socket.on("close", () => this.#sockets.delete(port));
    });
  }

  get url(): string {
    return `https://127.0.0.1:${(this.#server.address() as AddressInfo).port}`;
  }

  get openConnections(): number {
    return this.#sockets.size;
  }

  /** Resets every connection. */
  reset(): void {
    for (const socket of this.#sockets.values()) socket.resetAndDestroy();
  }

  /** Lets half of the next watch event through, then resets that connection. */
  resetInMidEvent(): void {
    this.#cutsNextEvent = true;
  }

  /** The connections open now stay open, but nothing passes through them again. New ones work. */
  blackHole(): void {
    for (const socket of this.#sockets.values()) this.#silenced.add(socket);
  }

  /** Resets every connection and every request until the work is done. */
  async whileDown(work: () => Promise<unknown>): Promise<void> {
    this.#isDown = true;
    this.reset();
    try {
      await work();
    } finally {
      this.#isDown = false;
    }
  }

  async close(): Promise<void> {
    this.reset();
    this.#agent.destroy();
    await new Promise((resolve) => this.#server.close(resolve));
  }

  /** Undefined if the request gets no answer. */
  #admit(incoming: IncomingMessage): { request: ProxiedRequest; socket: Socket } | undefined {
    const socket = this.#sockets.get(incoming.socket.remotePort);
    if (socket === undefined || this.#silenced.has(socket)) return undefined;
    if (this.#isDown) return void socket.resetAndDestroy();
    const { pathname, searchParams } = new URL(incoming.url ?? "", this.#upstream);
    const { authorization, upgrade, "sec-websocket-protocol": offered } = incoming.headers;
    const request: ProxiedRequest = {
      method: incoming.method ?? "GET",
      path: pathname,
      query: Object.fromEntries(searchParams),
      authorization,
      protocols: upgrade ? (offered?.split(", ") ?? []) : undefined,
      at: performance.now(),
    };
    this.requests.push(request);
    return { request, socket };
  }

  #serve(incoming: IncomingMessage, reply: ServerResponse): void {
    const admitted = this.#admit(incoming);
    if (admitted === undefined) return;
    const { request, socket } = admitted;
    const canned = this.intercept?.(request);
    if (canned !== undefined) {
      request.status = canned.status;
      reply.writeHead(canned.status, { "content-type": "application/json", ...canned.headers });
      reply.end(JSON.stringify(canned.body));
      return;
    }
    this.#forward(request, incoming, reply, socket).on("response", (response) => {
      request.status = response.statusCode;
      if (this.#passes(socket)) reply.writeHead(response.statusCode ?? 502, response.headers).flushHeaders();
      this.#relay(request, response, reply, socket);
    });
  }

  #upgrade(incoming: IncomingMessage, client: Duplex): void {
    this.openUpgrades++;
    client.on("close", () => this.openUpgrades--).on("error", () => {});
    client.on("end", () => client.destroy()).resume();
    const admitted = this.#admit(incoming);
    if (admitted === undefined || this.upgrades === "hang") return;
    const { request, socket } = admitted;
    const refuse = (status: number | undefined): void => {
      request.status = status;
      client.end(`HTTP/1.1 ${status} Refused\r\ncontent-length: 0\r\n\r\n`);
    };
    const canned = this.upgrades === "refuse" ? { status: 400 } : this.intercept?.(request);
    if (canned !== undefined) return refuse(canned.status);
    const outgoing = this.#forward(request, incoming, client, socket);
    outgoing.on("response", (response) => refuse(response.resume().statusCode));
    outgoing.on("upgrade", (response, server, head) => {
      request.status = 101;
      const headers = Object.entries(response.headers).map(
        ([name, value]) => `${name}: ${String(value)}\r\n`,
      );
      if (this.#passes(socket)) client.write(`HTTP/1.1 101 Switching Protocols\r\n${headers.join("")}\r\n`);
      server.unshift(head);
      this.#relay(request, server, client, socket);
      client.on("data", (chunk) => this.#passes(socket) && server.writable && server.write(chunk));
      client.on("close", () => server.destroy());
    });
  }

  #forward(
    request: ProxiedRequest,
    incoming: IncomingMessage,
    reply: Writable,
    socket: Socket,
  ): ClientRequest {
    const { authorization: _sent, host: _host, ...headers } = incoming.headers;
    const outgoing = requestUpstream(this.#upstream, {
      agent: this.#agent,
      method: request.method,
      path: `${request.path}?${new URLSearchParams(request.query).toString()}`,
      headers: request.authorization ? { ...headers, authorization: request.authorization } : headers,
    });
    reply.on("close", () => outgoing.destroy());
    return incoming.pipe(outgoing).on("error", () => this.#passes(socket) && socket.resetAndDestroy());
  }

  #relay(request: ProxiedRequest, answer: Readable, reply: Writable, socket: Socket): void {
    const pass = (chunk: Buffer): void => {
      if (!this.#cutsNextEvent || !request.query["watch"]) return void reply.write(chunk);
      this.#cutsNextEvent = false;
      this.#silenced.add(socket);
      reply.write(chunk.subarray(0, chunk.length >> 1), () => socket.destroyed || socket.resetAndDestroy());
    };
    answer.on("data", (chunk: Buffer) => this.#passes(socket) && pass(chunk));
    answer.on("end", () => this.#passes(socket) && reply.end());
    answer.on("error", () => this.#passes(socket) && socket.resetAndDestroy());
  }

  #passes(socket: Socket): boolean {
    return !this.#silenced.has(socket) && !socket.destroyed;
  }
}
