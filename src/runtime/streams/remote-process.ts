import type { Endpoint } from "../client/endpoint.js";
import { REQUEST_OPTIONS } from "../client/option-names.js";
import type { RequestOptions } from "../client/options.js";
import { parseJsonObject, type Status } from "../../core/index.js";
import { ApiError, NetworkError } from "../rest/errors.js";
import { subjectOf } from "../rest/failures.js";
import type { ApiRequest } from "../rest/transport.js";
import { Channels, V4, V5 } from "./channels.js";
import { Lifetime } from "./lifetime.js";
import { Output } from "./output.js";

export interface SpawnOptions extends RequestOptions {
  /** Needed if the pod has several. */
  container?: string | undefined;
  /** False gives the process no input. Default: true. */
  stdin?: boolean | undefined;
  /** Runs in a terminal, whose output all comes on `stdout`. Default: false. */
  tty?: boolean | undefined;
}

/** A process in a container. Read or cancel both outputs: unread output holds it back, as a pipe does. */
export interface RemoteProcess {
  /** Text is sent as UTF-8. Closing it needs Kubernetes 1.30; before that it fails the process with an error. */
  readonly stdin: WritableStream<Uint8Array | string>;
  readonly stdout: ReadableStream<Uint8Array>;
  readonly stderr: ReadableStream<Uint8Array>;
  /** Rejects if the command could not start, or if the connection ended before it did. */
  readonly exitCode: Promise<number>;
  /** Sets the size of the terminal. It needs `tty`. */
  resize(columns: number, rows: number): void;
  /** Drops the connection. Kubernetes does not kill the process for that. */
  close(): Promise<void>;
  [Symbol.asyncDispose](): Promise<void>;
}

const CHANNEL = { stdin: 0, stdout: 1, stderr: 2, status: 3, resize: 4, close: 255 } as const;
const LARGEST_TERMINAL = 0xffff;

export const NEEDS_V5 = `the server cannot close standard input, which needs ${V5} (Kubernetes 1.30)`;

export async function spawn(
  endpoint: Endpoint,
  name: string,
  command: readonly string[],
  options: SpawnOptions,
  protocols?: string[],
): Promise<RemoteProcess> {
  if (!Array.isArray(command) || !command[0] || !command.every((word) => typeof word === "string")) {
    throw endpoint.refusal(
      { verb: "get", name },
      'the command must be an array of strings, such as ["sh", "-c", "ls /"]',
    );
  }
  return start(endpoint, name, command, options, protocols);
}

export function attach(endpoint: Endpoint, name: string, options: SpawnOptions): Promise<RemoteProcess> {
  return start(endpoint, name, undefined, options);
}

async function start(
  endpoint: Endpoint,
  name: string,
  command: readonly string[] | undefined,
  options: SpawnOptions,
  protocols = [V5, V4],
): Promise<RemoteProcess> {
  endpoint.checkOptions(command ? "spawn" : "attach", options, [
    "container",
    "stdin",
    "tty",
    ...REQUEST_OPTIONS,
  ]);
  const { container, stdin = true, tty = false } = options;
  const query = { command, container, stdin: Boolean(stdin), stdout: true, stderr: !tty, tty };
  const subresource = command ? "exec" : "attach";
  const request = endpoint.request({ verb: "get", name, subresource, query }, options);
  const lifetime = new Lifetime(options.signal);
  try {
    const channels = await Channels.open(
      endpoint.transport,
      { ...request, signal: lifetime.signal },
      protocols,
      lifetime,
    );
    return new ChannelProcess(channels, request, lifetime);
  } catch (error) {
    lifetime.end(error);
    throw error;
  }
}

class ChannelProcess implements RemoteProcess {
  readonly stdin: WritableStream<Uint8Array | string>;
  readonly exitCode: Promise<number>;
  readonly #stdout = new Output();
  readonly #stderr = new Output();
  readonly #channels: Channels;
  readonly #request: ApiRequest;
  readonly #lifetime: Lifetime;
  #exitedWith: number | undefined;

  constructor(channels: Channels, request: ApiRequest, lifetime: Lifetime) {
    this.#channels = channels;
    this.#request = request;
    this.#lifetime = lifetime;
    this.stdin = new WritableStream({
      write: (chunk) => this.#write(chunk),
      close: () => this.#closeInput(),
      abort: (reason) => lifetime.end(reason),
    });
    this.exitCode = new Promise((resolve, reject) => {
      lifetime.onEnd((reason) => {
        if (this.#exitedWith !== undefined) return resolve(this.#exitedWith);
        this.#stdout.fail(reason);
        this.#stderr.fail(reason);
        reject(reason);
      });
    });
    // The outputs report a failure too, so a caller need not await this.
    this.exitCode.catch(() => undefined);
    void this.#run();
  }

  get stdout(): ReadableStream<Uint8Array> {
    return this.#stdout.stream;
  }

  get stderr(): ReadableStream<Uint8Array> {
    return this.#stderr.stream;
  }

  resize(columns: number, rows: number): void {
    // Without a terminal nothing reads the sizes, and the server would stop reading altogether.
    if (!this.#request.query?.tty) throw this.#error("resize needs the option tty");
    if (![columns, rows].every((size) => Number.isInteger(size) && size >= 1 && size <= LARGEST_TERMINAL)) {
      throw this.#error(`a terminal cannot have ${columns} columns and ${rows} rows`);
    }
    const size = new TextEncoder().encode(JSON.stringify({ Width: columns, Height: rows }));
    // A lost connection is reported by `exitCode`.
    this.#channels.send(CHANNEL.resize, size).catch(() => undefined);
  }

  async close(): Promise<void> {
    this.#endOutputs();
    this.#lifetime.end(this.#error("it was closed before the process ended"));
    await this.#channels.socket.close();
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  async #run(): Promise<void> {
    try {
      this.#exitedWith = this.#exitCodeIn(await this.#relayUntilStatus());
      this.#endOutputs();
      this.#lifetime.end(this.#error("the process has ended"));
    } catch (error) {
      this.#lifetime.end(error);
    }
    await this.#channels.socket.close().catch(() => undefined);
  }

  async #relayUntilStatus(): Promise<Status> {
    const decoder = new TextDecoder();
    let statusText = "";
    for await (const message of this.#channels.socket.messages) {
      const payload = message.subarray(1);
      if (message[0] === CHANNEL.stdout) await this.#stdout.write(payload);
      if (message[0] === CHANNEL.stderr) await this.#stderr.write(payload);
      if (message[0] !== CHANNEL.status) continue;
      statusText += decoder.decode(payload, { stream: true });
      const status = parseJsonObject(statusText);
      if (status) return status as Status;
    }
    const message = `${subjectOf(this.#request)}: the connection closed before the exit status came`;
    throw new NetworkError(message, { code: "ECONNRESET", operation: this.#request.operation });
  }

  #exitCodeIn(status: Status): number {
    if (status.status === "Success") return 0;
    const code = status.details?.causes?.find(({ reason }) => reason === "ExitCode")?.message ?? "";
    if (status.reason === "NonZeroExitCode" && /^-?\d+$/.test(code)) return Number(code);
    throw new ApiError(status, this.#request.operation);
  }

  async #write(chunk: Uint8Array | string): Promise<void> {
    const bytes = typeof chunk === "string" ? new TextEncoder().encode(chunk) : chunk;
    if (!ArrayBuffer.isView(bytes)) throw this.#fail("stdin takes only strings and Uint8Arrays");
    if (!this.#request.query?.stdin) throw this.#error("it was started with stdin: false");
    this.#lifetime.signal.throwIfAborted();
    try {
      await this.#channels.send(CHANNEL.stdin, bytes);
    } catch (cause) {
      throw this.#lifetime.signal.reason ?? this.#error("the process no longer takes input", cause);
    }
  }

  async #closeInput(): Promise<void> {
    if (this.#lifetime.signal.aborted || !this.#request.query?.stdin) return;
    // The process might wait for the end of its input for ever, so the error must reach `exitCode` too.
    if (this.#channels.socket.protocol !== V5) throw this.#fail(NEEDS_V5);
    await this.#channels.send(CHANNEL.close, Uint8Array.of(CHANNEL.stdin)).catch(() => undefined);
  }

  #endOutputs(): void {
    this.#stdout.end();
    this.#stderr.end();
  }

  #fail(fault: string): Error {
    const error = this.#error(fault);
    this.#lifetime.end(error);
    return error;
  }

  #error(fault: string, cause?: unknown): Error {
    return new Error(`${subjectOf(this.#request)}: ${fault}`, cause === undefined ? undefined : { cause });
  }
}
