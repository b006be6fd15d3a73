import type { ClientRequest, IncomingMessage } from "node:http";
import type { Socket } from "node:net";
import type { Readable } from "node:stream";
import type { Clock } from "../../clock.js";
import type { Cancellation } from "../cancellation.js";
import { isNetworkError } from "../errors.js";
import { basicFromUrl } from "../headers.js";
import type { ResponseHeaders } from "../transport.js";
import type { RequestHeaders, Wire, WireRequest, WireResponse } from "../wire.js";
import { BATCH_BYTES, readBatches } from "./batches.js";
import { builtin } from "./builtins.js";
import { isForwarded, type Route } from "./dialer.js";
import { Pool } from "./pool.js";

/** Load balancers and NATs forget idle connections, commonly after a minute, and not all say so. */
const READ_MAX_IDLE_MS = 30_000;
/**
 * A write that fails on a forgotten connection looks like one that the server took and never answered, so it
 * cannot be repeated. Writes therefore use only a connection that has just been seen to work: long enough
 * ago to span a lease's renewals, and short of the 5 s after which the hastiest common servers hang up.
 */
const WRITE_MAX_IDLE_MS = 4000;
/** An object may draw many warnings, each in a header. Node's own limit is 16 kB. */
export const MAX_HEADER_BYTES = 1 << 20;
const EMPTY_GZIP_MEMBER = "1f8b080000000000000303000000000000000000";

/** Takes over a new connection to ask for a WebSocket. Resolves to its messages, or to the server's refusal. */
export type Upgrade = (
  connection: { socket: Socket; target: string; headers: RequestHeaders },
  call: Cancellation,
) => Promise<AsyncGenerator<Uint8Array> | IncomingMessage>;

export interface NodeWireSettings {
  route: Route;
  clock: Clock;
  compression: boolean;
}

/** HTTP/1.1 over kept-alive connections. */
export class NodeWire implements Wire {
  readonly #pool: Pool;
  /** Other requests would take a renewal's warm connection, and leave it to shake hands among dozens of theirs. */
  readonly #urgentPool: Pool;
  readonly #headers: RequestHeaders;
  readonly #targetPrefix: string;

  constructor({ route, clock, compression }: NodeWireSettings) {
    this.#pool = new Pool(route, clock);
    this.#urgentPool = new Pool(route, clock);
    this.#headers = { host: route.server.host, "user-agent": "kgen" };
    if (compression) this.#headers["accept-encoding"] = "gzip";
    const authorization = route.proxy && isForwarded(route) && basicFromUrl(route.proxy);
    if (authorization) this.#headers["proxy-authorization"] = authorization;
    this.#targetPrefix = isForwarded(route) ? route.server.origin : "";
  }

  async send(request: WireRequest, call: Cancellation): Promise<WireResponse> {
    if (request.upgrade) return this.#upgrade(request, request.upgrade as Upgrade, call);
    return toResponse(await this.#deliver(request, call));
  }

  async close(): Promise<void> {
    await Promise.all([this.#pool.close(), this.#urgentPool.close()]);
  }

  async #upgrade(request: WireRequest, upgrade: Upgrade, call: Cancellation): Promise<WireResponse> {
    const socket = await this.#pool.dial(request.tls, call, true);
    const headers = { ...this.#headers, ...request.headers };
    // The proxy was asked for a tunnel, so this would reach the server.
    delete headers["proxy-authorization"];
    const answer = await upgrade({ socket, target: request.target, headers }, call);
    if (!("next" in answer)) return toResponse(answer);
    return { status: 101, headers: {}, text: async () => "", chunks: () => answer };
  }

  async #deliver(request: WireRequest, call: Cancellation): Promise<IncomingMessage> {
    const reading = request.method === "GET";
    const pool = request.urgent && !request.streaming ? this.#urgentPool : this.#pool;
    if (request.newConnection) for (const each of [this.#pool, this.#urgentPool]) each.closeIdle();
    if (!reading) await pollSockets();
    call.throwIfCancelled();
    const outgoing = this.#start(pool, request, call);
    try {
      return await responseTo(outgoing);
    } catch (error) {
      if (!outgoing.reusedSocket) throw error;
      // What ended this connection has probably ended the other idle ones.
      if (!call.cancelled || isNetworkError(call.reason)) pool.closeIdle();
      // EPIPE means that the request was not written whole.
      const { code } = error as NodeJS.ErrnoException;
      if (call.cancelled || !(code === "EPIPE" || (code === "ECONNRESET" && reading))) throw error;
      return responseTo(this.#start(pool, request, call));
    }
  }

  #start(pool: Pool, request: WireRequest, call: Cancellation): ClientRequest {
    const { method, target, tls, streaming } = request;
    const headers = { ...this.#headers, ...request.headers };
    const body = request.body === undefined ? undefined : Buffer.from(request.body);
    if (body) headers["content-length"] = String(body.length);
    const outgoing = pool.request(
      { method, path: this.#targetPrefix + target, headers, maxHeaderSize: MAX_HEADER_BYTES },
      { tls, streaming, call, maxIdleMs: method === "GET" ? READ_MAX_IDLE_MS : WRITE_MAX_IDLE_MS },
    );
    const forget = call.onCancel(() => outgoing.destroy());
    return outgoing.on("close", forget).end(body);
  }
}

function responseTo(outgoing: ClientRequest): Promise<IncomingMessage> {
  return new Promise((resolve, reject) => outgoing.on("response", resolve).on("error", reject));
}

/** Lets the event loop read its sockets once, to learn of any that closed while the program was busy. */
function pollSockets(): Promise<void> {
  const { setImmediate } = builtin("node:timers");
  return new Promise((resolve) => setImmediate(() => setImmediate(resolve)));
}

function toResponse(message: IncomingMessage): WireResponse {
  const { headers } = message;
  const cookies = headers["set-cookie"];
  const body = headers["content-encoding"] === "gzip" ? gunzip(message) : message;
  return {
    status: message.statusCode ?? 0,
    headers: (cookies ? { ...headers, "set-cookie": cookies.join(", ") } : headers) as ResponseHeaders,
    text: () => readWhole(body),
    chunks: () => readBatches(body),
  };
}

/** A failure of either stream reaches whoever reads the result. */
function gunzip(message: IncomingMessage): Readable {
  // Each chunk costs a trip to the thread pool, and zlib's own size is 16 kB.
  const output = builtin("node:zlib").createGunzip({ chunkSize: BATCH_BYTES });
  // A watch is a series of gzip members, and may end before the first. zlib takes that for a cut.
  output.write(Buffer.from(EMPTY_GZIP_MEMBER, "hex"));
  return builtin("node:stream").pipeline(message, output, () => undefined);
}

async function readWhole(body: Readable): Promise<string> {
  const chunks: Buffer[] = [];
  await new Promise((resolve, reject) => {
    if (body.destroyed) reject(body.errored);
    body
      .on("data", (chunk: Buffer) => chunks.push(chunk))
      .on("end", resolve)
      .on("error", reject);
  });
  return (chunks.length === 1 ? (chunks[0] as Buffer) : Buffer.concat(chunks)).toString();
}
