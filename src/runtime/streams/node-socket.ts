import type { Clock } from "../clock.js";
import type { UpgradeHost } from "../rest/node/node-transport.js";
import type { ApiSocket } from "../rest/transport.js";
import { codedError } from "../rest/wire.js";
import { loadWs, shakeHands, type Ws } from "./web-socket.js";

/** Past this, a reader that is behind holds the server back. */
const BUFFER_BYTES = 256 * 1024;
/** Gateways commonly drop a connection that is idle for a minute, and some after 30 s. */
const PING_INTERVAL_MS = 15_000;
const PINGS_BEFORE_GIVING_UP = 4;
const CLOSE_CODE = { normal: 1000, lost: 1006 } as const;

/** The WebSocket of `connect()`'s transports: `ws`, with backpressure and a heartbeat. */
export class NodeSocket implements ApiSocket {
  messages!: AsyncIterable<Uint8Array>;
  readonly #ws: Ws;
  readonly #clock: Clock;
  readonly #closed: Promise<void>;
  readonly #unread: Uint8Array[] = [];
  #unreadBytes = 0;
  #wakeReader: (() => void) | undefined;
  #ending: { error: Error | undefined } | undefined;
  /** Counts of messages. A ping carries the first, and its pong shows that the server has taken as many. */
  #sent = 0;
  #delivered = 0;
  #onDelivered: (() => void) | undefined;
  #silentIntervals = 0;
  #stopHeartbeat: (() => void) | undefined;

  static async open(host: UpgradeHost): Promise<NodeSocket> {
    const WebSocket = await loadWs();
    let opened!: NodeSocket;
    const { body } = await host.send(async (connection, call) => {
      const { ws, answer } = shakeHands(WebSocket, { ...connection, protocols: host.protocols }, call);
      // It listens from the start, since the first messages may arrive together with the answer.
      const socket = (opened = new NodeSocket(ws, host.clock));
      call.onCancel(() => socket.#end(undefined));
      return (await answer) ?? socket.#receive();
    });
    // The transport's view of the messages, which ends with the request's signal and names a failure.
    opened.messages = body;
    return opened;
  }

  private constructor(ws: Ws, clock: Clock) {
    this.#ws = ws;
    this.#clock = clock;
    ws.on("open", () => this.#scheduleHeartbeat());
    ws.on("message", (message) => this.#onMessage(message));
    ws.on("pong", (count) => {
      this.#silentIntervals = 0;
      this.#delivered = Number(count.toString());
      if (this.#delivered === this.#sent) this.#onDelivered?.();
    });
    ws.on("error", (error) => this.#end(error));
    this.#closed = new Promise((resolve) => {
      ws.on("close", (code) => {
        this.#end(code === CLOSE_CODE.lost ? codedError("ECONNRESET", "the connection was lost") : undefined);
        resolve();
      });
    });
  }

  get protocol(): string {
    return this.#ws.protocol;
  }

  send(message: Uint8Array): Promise<void> {
    this.#sent++;
    return new Promise((resolve, reject) => {
      this.#ws.send(message, (error) => (error ? reject(error) : resolve()));
    });
  }

  /** Resolves once the server has taken every message so far, or the connection has ended. */
  async delivered(): Promise<void> {
    if (this.#ending || this.#delivered === this.#sent) return;
    this.#ws.ping(String(this.#sent));
    await new Promise<void>((resolve) => (this.#onDelivered = resolve));
  }

  close(): Promise<void> {
    this.#end(undefined);
    // The server's answer to the close comes behind whatever is unread.
    this.#ws.resume();
    this.#ws.close(CLOSE_CODE.normal);
    return this.#closed;
  }

  #onMessage(message: Uint8Array): void {
    if (this.#ending) return;
    this.#silentIntervals = 0;
    this.#unread.push(message);
    this.#unreadBytes += message.length;
    if (this.#unreadBytes > BUFFER_BYTES) this.#ws.pause();
    this.#wakeReader?.();
  }

  /** What arrived before a failure is handed over before the failure. */
  async *#receive(): AsyncGenerator<Uint8Array> {
    for (;;) {
      while (this.#unread.length > 0) {
        for (const message of this.#unread.splice(0)) {
          this.#unreadBytes -= message.length;
          yield message;
        }
      }
      if (this.#ending?.error) throw this.#ending.error;
      if (this.#ending) return;
      this.#ws.resume();
      await new Promise<void>((resolve) => (this.#wakeReader = resolve));
      this.#wakeReader = undefined;
    }
  }

  #end(error: Error | undefined): void {
    this.#ending ??= { error };
    this.#stopHeartbeat?.();
    this.#wakeReader?.();
    this.#onDelivered?.();
  }

  #scheduleHeartbeat(): void {
    if (this.#ending) return;
    this.#stopHeartbeat = this.#clock.after(PING_INTERVAL_MS, () => {
      // Not while the reader is behind: the server may have closed, and would answer a ping by dropping the rest.
      if (this.#wakeReader) this.#heartbeat();
      this.#scheduleHeartbeat();
    });
  }

  #heartbeat(): void {
    // A server that holds input which the container has not read cannot answer, and is not dead.
    if (this.#delivered !== this.#sent) this.#silentIntervals = 0;
    if (this.#silentIntervals++ < PINGS_BEFORE_GIVING_UP) return this.#ws.ping(String(this.#sent));
    this.#end(codedError("ETIMEDOUT", `it answered none of ${PINGS_BEFORE_GIVING_UP} pings`));
    this.#ws.terminate();
  }
}
