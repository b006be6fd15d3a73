import type { Agent, ClientRequest } from "node:http";
import type { Socket } from "node:net";
import type { Clock } from "../../clock.js";
import type { Cancellation } from "../cancellation.js";
import { codedError, sameTls, type TlsMaterial } from "../wire.js";
import { Dialer, type Route } from "./dialer.js";

export interface Connection {
  readonly socket: Socket;
  /** Holds this one socket. Node's own pooling cannot wait for a tunnel, or choose a socket by its age. */
  readonly agent: Agent;
  readonly dialer: Dialer;
  /** Undefined until its first response has ended. */
  idleSince: number | undefined;
  streaming: boolean;
}

/** Keeps connections for reuse. Idle ones hold no timer, and do not keep the process alive. */
export class Pool {
  readonly #route: Route;
  readonly #clock: Clock;
  readonly #open = new Set<Connection>();
  /** The most recently used is last. */
  #idle: Connection[] = [];
  #dialer: Dialer | undefined;

  constructor(route: Route, clock: Clock) {
    this.#route = route;
    this.#clock = clock;
  }

  /** A live connection that was in use at most `maxIdleMs` ago, if there is one. */
  takeIdle(tls: TlsMaterial, maxIdleMs: number): Connection | undefined {
    this.#dialerFor(tls);
    const oldest = this.#clock.now() - maxIdleMs;
    for (let connection = this.#idle.pop(); connection; connection = this.#idle.pop()) {
      const { socket, idleSince = oldest } = connection;
      if (socket.readable && socket.writable && idleSince >= oldest) return connection;
      socket.destroy();
    }
    return undefined;
  }

  async dial(tls: TlsMaterial, call: Cancellation, upgrading = false): Promise<Connection> {
    const dialer = this.#dialerFor(tls);
    const socket = await dialer.dial(call, upgrading);
    const connection: Connection = {
      socket,
      agent: agentFor(socket),
      dialer,
      idleSince: undefined,
      streaming: false,
    };
    socket.on("free", () => this.#release(connection));
    this.#open.add(connection);
    socket.once("close", () => {
      this.#open.delete(connection);
      this.#idle = this.#idle.filter((other) => other !== connection);
    });
    return connection;
  }

  closeIdle(): void {
    for (const { socket } of this.#idle.splice(0)) socket.destroy();
  }

  async close(): Promise<void> {
    const closing = [...this.#open].map(
      ({ socket }) => new Promise((done) => socket.once("close", done).destroy()),
    );
    await Promise.all(closing);
  }

  #release(connection: Connection): void {
    connection.streaming = false;
    connection.idleSince = this.#clock.now();
    // As Node's own agent does, or an idle connection would keep its last request and reply in memory.
    const socket = Object.assign(connection.socket.unref(), { _httpMessage: null });
    if (connection.dialer === this.#dialer && socket.writable) this.#idle.push(connection);
    else socket.destroy();
  }

  /** A connection keeps the identity it was opened with, so new certificates end all but running requests. */
  #dialerFor(tls: TlsMaterial): Dialer {
    if (this.#dialer && sameTls(this.#dialer.material, tls)) return this.#dialer;
    this.closeIdle();
    for (const { socket, streaming } of this.#open) {
      if (streaming) socket.destroy(codedError("ECONNRESET", "the connection's certificates were replaced"));
    }
    this.#dialer = new Dialer(this.#route, tls, this.#clock);
    return this.#dialer;
  }
}

/** The least that `node:http` takes for an agent. A real one's bookkeeping is a tenth of the CPU time of a GET. */
function agentFor(socket: Socket): Agent {
  const addRequest = (request: ClientRequest): void => request.onSocket(socket.ref());
  return { keepAlive: true, addRequest } as unknown as Agent;
}
