import { onAbort } from "../abort.js";
import type { Clock } from "../clock.js";
import { describeOperation, isApiError, isTimeout, NetworkError } from "../rest/errors.js";
import type { ApiRequest, Operation, Transport } from "../rest/transport.js";
import { Pacer } from "./pacer.js";
import { Turn } from "./turn.js";
import { startWatchdog, type Watchdog } from "./watchdog.js";

/** The most to work on before looking at the time. From 128 kB, V8 gives each string a memory page of its own. */
const PIECE_BYTES = 120 * 1024;
/** The part of the silence timeout after which a probe goes out. Its answer has the rest to arrive in. */
const PROBE_AFTER = 0.7;
/** How long a watch keeps one of a page's few connections while others wait. */
const TURN_MS = 500;
const NEWLINE = 0x0a;

export interface ConnectionOptions {
  readonly signal: AbortSignal;
  /** Reading fails with `ETIMEDOUT` once nothing has arrived for this long. */
  readonly silenceTimeoutMs: number;
  /** The server accepted the request, or sent more of its answer. */
  readonly onContact: () => void;
}

/** Opens one connection after another to the same server. */
export class Connector {
  readonly #transport: Transport;
  readonly #clock: Clock;
  #latest: Connection | undefined;

  constructor(transport: Transport, clock: Clock) {
    this.#transport = transport;
    this.#clock = clock;
  }

  /** Resolves once the server has accepted the request. The caller must then read the connection. */
  async open(
    request: ApiRequest & { operation: Operation },
    options: ConnectionOptions,
  ): Promise<Connection> {
    // Whatever silenced the last connection has probably silenced the idle ones too.
    const newConnection = this.#latest?.hasTimedOut ?? false;
    if (newConnection && (globalThis as { location?: object }).location)
      await this.#useUpIdle(options.signal);
    const connection = new Connection(this.#transport, this.#clock, request.operation, options);
    this.#latest = connection;
    await connection.send({ ...request, newConnection });
    return connection;
  }

  /** A page cannot close its six idle connections, but it loses each on which a request times out. */
  #useUpIdle(signal: AbortSignal): Promise<unknown> {
    // The browser's cache would make equal URLs wait for each other.
    const paths = [1, 2, 3, 4, 5, 6].map((number) => `/version?${number}`);
    return Promise.allSettled(
      paths.map((path) =>
        this.#transport.request({ method: "GET", path, signal, timeoutMs: 1000, urgent: true }),
      ),
    );
  }
}

/** One answer of the server, which is given up when it falls silent. */
export class Connection {
  hasTimedOut = false;
  hasGivenWay = false;
  isCompressed = false;
  readonly #transport: Transport;
  readonly #clock: Clock;
  readonly #operation: Operation;
  readonly #options: ConnectionOptions;
  readonly #control = new AbortController();
  readonly #unfollow: () => void;
  #body: AsyncIterable<Uint8Array> | readonly Uint8Array[] = [];
  #turn: Turn | undefined;
  #isInLongEvent = false;
  #stopTurn: (() => void) | undefined;
  #silence: Watchdog | undefined;
  #idleness: Watchdog | undefined;
  #openProbes = 0;

  constructor(transport: Transport, clock: Clock, operation: Operation, options: ConnectionOptions) {
    options.signal.throwIfAborted();
    this.#transport = transport;
    this.#clock = clock;
    this.#operation = operation;
    this.#options = options;
    this.#unfollow = onAbort(options.signal, () => this.#control.abort(options.signal.reason));
  }

  async send(request: ApiRequest): Promise<void> {
    const { silenceTimeoutMs: timeoutMs, onContact } = this.#options;
    try {
      const { signal } = this.#control;
      const { body, headers } = await this.#transport.stream({
        ...request,
        signal,
        timeoutMs,
        urgent: true,
        "~awaitTurn": (...place) => (this.#turn = new Turn(...place)).begun,
      });
      this.#body = body;
      this.isCompressed = headers["content-encoding"] === "gzip";
    } catch (error) {
      const cause = this.#causeOf(error);
      this.#close();
      throw cause;
    }
    this.limitSilence(timeoutMs);
    onContact();
  }

  /** Yields the answer in pieces, and gives way to the event loop between them. */
  async *read(): AsyncGenerator<Uint8Array> {
    const { signal } = this.#control;
    const pacer = new Pacer();
    try {
      for await (const chunk of this.#body) {
        if (this.#turn) this.#isInLongEvent = !chunk.includes(NEWLINE);
        pacer.resume();
        this.#options.onContact();
        for (let start = 0; start < chunk.length; start += PIECE_BYTES) {
          signal.throwIfAborted();
          this.#silence?.reset();
          this.#idleness?.reset();
          yield chunk.subarray(start, start + PIECE_BYTES);
          if (pacer.isDue()) await pacer.giveWay();
        }
      }
      signal.throwIfAborted();
      this.#options.onContact();
    } catch (error) {
      throw this.#causeOf(error);
    } finally {
      this.#close();
    }
  }

  /** Aborts the watch once another wants its connection, though not inside an event that outlasts every turn. */
  takeTurns(): void {
    const onTurnOver = async (): Promise<void> => {
      const isWanted = await this.#turn?.isWanted();
      if (!this.#turn || !isWanted || this.#isInLongEvent) return this.takeTurns();
      this.giveWay();
    };
    this.#stopTurn = this.#turn && this.#clock.after(TURN_MS, () => void onTurnOver());
  }

  /** Ends a sound watch, which another is to resume. */
  giveWay(): void {
    this.hasGivenWay = true;
    this.#control.abort();
  }

  limitSilence(timeoutMs: number): void {
    this.#silence?.stop();
    this.#silence = startWatchdog(this.#clock, timeoutMs, () => {
      const message = `${describeOperation(this.#operation)}: nothing arrived for ${timeoutMs} ms`;
      this.#control.abort(new NetworkError(message, { code: "ETIMEDOUT", operation: this.#operation }));
    });
  }

  /**
   * Excuses silence for this long, provided that the server answers a cheap request beside this one. That finds a
   * lost server, route or proxy, and TCP's keep-alive finds the loss of this connection alone.
   */
  probeFor(durationMs: number): void {
    const deadline = this.#clock.now() + durationMs;
    const onIdle = async (): Promise<void> => {
      if (this.#clock.now() > deadline || !(await this.#probe()) || this.#idleness === undefined) return;
      this.#silence?.reset();
      waitForIdleness();
    };
    const waitForIdleness = (): void => {
      this.#idleness = startWatchdog(
        this.#clock,
        this.#options.silenceTimeoutMs * PROBE_AFTER,
        () => void onIdle(),
      );
    };
    waitForIdleness();
    // Leaves an idle connection as old as this one, which shares its fate and carries the later probes.
    void this.#probe();
  }

  stopProbing(): void {
    this.#idleness?.stop();
    this.#idleness = undefined;
  }

  async #probe(): Promise<boolean> {
    this.#openProbes += 1;
    try {
      const { signal } = this.#control;
      await this.#transport.request({ method: "GET", path: "/version", signal, timeoutMs: 0, urgent: true });
      return true;
    } catch (error) {
      return isApiError(error);
    } finally {
      this.#openProbes -= 1;
    }
  }

  #causeOf(error: unknown): unknown {
    const cause: unknown = this.#control.signal.aborted ? this.#control.signal.reason : error;
    this.hasTimedOut = isTimeout(cause);
    return cause;
  }

  #close(): void {
    if (this.#openProbes > 0) this.#control.abort();
    this.stopProbing();
    this.#silence?.stop();
    this.#stopTurn?.();
    this.#turn = undefined;
    this.#unfollow();
  }
}
