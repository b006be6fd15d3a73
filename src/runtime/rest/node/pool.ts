import type { Agent, ClientRequest, RequestOptions } from "node:http";
import type { Socket } from "node:net";
import type { Duplex } from "node:stream";
import type { Clock } from "../../clock.js";
import type { Cancellation } from "../cancellation.js";
import { codedError, sameTls, type TlsMaterial } from "../wire.js";
import { builtin } from "./builtins.js";
import { Dialer, type Route } from "./dialer.js";

/** The agent files its connections by server, and a pool has only one. */
const SERVER = "server";

/** What a request needs of its connection. */
export interface Needs {
  tls: TlsMaterial;
  /** A connection that has been idle for longer is not trusted. */
  maxIdleMs: number;
  streaming: boolean;
  /** Ends the opening of a new connection. */
  call: Cancellation;
}

interface Connection {
  readonly dialer: Dialer;
  idleSince: number;
  streaming: boolean;
}

/** An agent that opens its connections with a `Dialer`, and reuses them by their age and their certificates. */
export class Pool {
  readonly #route: Route;
  readonly #clock: Clock;
  readonly #agent: Agent;
  readonly #open = new Map<Duplex, Connection>();
  #dialer: Dialer | undefined;

  constructor(route: Route, clock: Clock) {
    this.#route = route;
    this.#clock = clock;
    const agent = new (builtin("node:http").Agent)({ keepAlive: true, scheduling: "lifo" });
    // These are the methods that Node documents for replacing.
    this.#agent = Object.assign(agent, {
      createConnection: ({ needs }: { needs: Needs }, done: (error: unknown, socket?: Socket) => void) => {
        this.dial(needs.tls, needs.call).then((socket) => done(null, socket), done);
      },
      keepSocketAlive: (socket: Socket) => this.#keep(socket),
      getName: () => SERVER,
    });
  }

  request(options: RequestOptions, needs: Needs): ClientRequest {
    this.#dialerFor(needs.tls);
    const oldest = this.#clock.now() - needs.maxIdleMs;
    // The agent takes the last one that is not destroyed.
    for (const socket of this.#idle().reverse()) {
      const idleSince = this.#open.get(socket)?.idleSince ?? -Infinity;
      if (socket.readable && socket.writable && idleSince >= oldest) break;
      socket.destroy();
    }
    const request = builtin("node:http").request({ ...options, agent: this.#agent, needs } as RequestOptions);
    return needs.streaming ? request.once("socket", (socket) => this.#markStreaming(socket)) : request;
  }

  async dial(tls: TlsMaterial, call: Cancellation, upgrading = false): Promise<Socket> {
    const dialer = this.#dialerFor(tls);
    const socket = await dialer.dial(call, upgrading);
    this.#open.set(socket, { dialer, idleSince: this.#clock.now(), streaming: false });
    return socket.once("close", () => this.#open.delete(socket));
  }

  closeIdle(): void {
    for (const socket of this.#idle()) socket.destroy();
  }

  async close(): Promise<void> {
    const sockets = [...this.#open.keys()];
    await Promise.all(sockets.map((socket) => new Promise((done) => socket.once("close", done).destroy())));
  }

  #idle(): Socket[] {
    return [...(this.#agent.freeSockets[SERVER] ?? [])];
  }

  #markStreaming(socket: Socket): void {
    const connection = this.#open.get(socket);
    if (connection) connection.streaming = true;
  }

  /** Whether the agent may keep a connection whose response has ended. An idle one does not hold the process. */
  #keep(socket: Socket): boolean {
    const connection = this.#open.get(socket);
    if (connection === undefined || connection.dialer !== this.#dialer) return false;
    connection.streaming = false;
    connection.idleSince = this.#clock.now();
    socket.unref();
    return true;
  }

  /** A connection keeps the identity it was opened with, so new certificates end all but running requests. */
  #dialerFor(tls: TlsMaterial): Dialer {
    if (this.#dialer && sameTls(this.#dialer.material, tls)) return this.#dialer;
    this.closeIdle();
    for (const [socket, { streaming }] of this.#open) {
      if (streaming) socket.destroy(codedError("ECONNRESET", "the connection's certificates were replaced"));
    }
    this.#dialer = new Dialer(this.#route, tls, this.#clock);
    return this.#dialer;
  }
}
