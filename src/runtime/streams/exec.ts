import type { Endpoint } from "../client/endpoint.js";
import { REQUEST_OPTIONS } from "../client/option-names.js";
import type { RequestOptions } from "../client/options.js";
import { systemClock } from "../clock.js";
import { isApiError, NetworkError } from "../rest/errors.js";
import { NO_EXPLANATION, subjectOf } from "../rest/failures.js";
import { V5 } from "./channels.js";
import { Lifetime } from "./lifetime.js";
import { NEEDS_V5, type RemoteProcess, spawn } from "./remote-process.js";

type Chunk = string | Uint8Array;

export interface PodExecOptions extends RequestOptions {
  /** Needed if the pod has several. */
  container?: string | undefined;
  /** The command's whole input, which is then closed. That needs Kubernetes 1.30. Default: no input. */
  stdin?: Chunk | AsyncIterable<Chunk> | undefined;
  /** How much of both outputs together to keep. More is an error. Default: 16 MiB. */
  maxOutputBytes?: number | undefined;
  /** How long the whole command may take. Default: no limit once it has started. */
  timeoutMs?: number | undefined;
}

export interface ExecResult {
  stdout: string;
  stderr: string;
  exitCode: number;
}

const DEFAULT_MAX_OUTPUT_BYTES = 16 * 1024 * 1024;

export async function exec(
  endpoint: Endpoint,
  name: string,
  command: readonly string[],
  options: PodExecOptions,
): Promise<ExecResult> {
  endpoint.checkOptions("exec", options, ["container", "stdin", "maxOutputBytes", ...REQUEST_OPTIONS]);
  const { container, stdin, timeoutMs, urgent, maxOutputBytes = DEFAULT_MAX_OUTPUT_BYTES } = options;
  const request = endpoint.request({ verb: "get", name, subresource: "exec" }, options);
  const subject = subjectOf(request);
  if (!(maxOutputBytes >= 0)) throw new RangeError(`${subject}: maxOutputBytes must be 0 or more`);
  const input = chunksOf(stdin, subject);
  const lifetime = new Lifetime(options.signal);
  if (timeoutMs) {
    const details = { code: "ETIMEDOUT", operation: request.operation };
    const expire = (): void =>
      lifetime.end(new NetworkError(`${subject}: timed out after ${timeoutMs} ms`, details));
    lifetime.onEnd(systemClock.after(timeoutMs, expire));
  }
  let outputBytes = 0;
  const count = (bytes: number): void => {
    if ((outputBytes += bytes) <= maxOutputBytes) return;
    throw new RangeError(
      `${subject}: the output is over ${maxOutputBytes} bytes; raise maxOutputBytes, or use spawn`,
    );
  };

  let running: RemoteProcess | undefined;
  try {
    const settings = { container, stdin: input !== undefined, timeoutMs, urgent, signal: lifetime.signal };
    // With input, only v5 is offered: a server without it then refuses before the command has done anything.
    running = await spawn(endpoint, name, command, settings, input && [V5]).catch((error: unknown) => {
      throw input && isRefusedHandshake(error)
        ? new Error(`${subject}: ${NEEDS_V5}`, { cause: error })
        : error;
    });
    if (input) feed(input, running.stdin).catch((error: unknown) => lifetime.end(error));
    const [stdout, stderr, exitCode] = await Promise.all([
      readText(running.stdout, count),
      readText(running.stderr, count),
      running.exitCode,
    ]);
    return { stdout, stderr, exitCode };
  } finally {
    lifetime.end();
    await running?.close();
  }
}

function chunksOf(
  stdin: PodExecOptions["stdin"],
  subject: string,
): Chunk[] | AsyncIterable<Chunk> | undefined {
  if (stdin === undefined) return undefined;
  if (typeof stdin === "string" || ArrayBuffer.isView(stdin)) return stdin.length > 0 ? [stdin] : undefined;
  if (Symbol.asyncIterator in Object(stdin)) return stdin;
  throw new TypeError(`${subject}: stdin must be a string, a Uint8Array or a stream of them`);
}

/** A kubelet that shares no protocol with the caller answers 403, and nothing else. */
function isRefusedHandshake(error: unknown): boolean {
  return isApiError(error) && error.code === 403 && error.status.message === NO_EXPLANATION;
}

/** Rejects only if the source does. A command may well end without reading all its input. */
async function feed(source: Chunk[] | AsyncIterable<Chunk>, stdin: RemoteProcess["stdin"]): Promise<void> {
  const writer = stdin.getWriter();
  for await (const chunk of source) {
    try {
      await writer.write(chunk);
    } catch {
      return;
    }
  }
  await writer.close();
}

async function readText(stream: ReadableStream<Uint8Array>, count: (bytes: number) => void): Promise<string> {
  const decoder = new TextDecoder("utf-8", { ignoreBOM: true });
  const reader = stream.getReader();
  let text = "";
  for (let next = await reader.read(); !next.done; next = await reader.read()) {
    count(next.value.length);
    text += decoder.decode(next.value, { stream: true });
  }
  return text + decoder.decode();
}
