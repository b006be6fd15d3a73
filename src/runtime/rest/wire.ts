import type { Cancellation } from "./cancellation.js";
import type { ApiRequest, ResponseHeaders } from "./transport.js";

/** Lower-case names. An array repeats its header. */
export type RequestHeaders = Record<string, string | string[]>;

/** PEM text. */
export interface TlsMaterial {
  readonly ca?: string | undefined;
  readonly cert?: string | undefined;
  readonly key?: string | undefined;
}

export interface Credentials {
  /** The value of the header. */
  readonly authorization: string | undefined;
  readonly tls: TlsMaterial;
}

export interface CredentialSource {
  current(): Credentials | Promise<Credentials>;
  /** Hears of a 401. Resolves to true if there are other credentials now, with which to repeat the request. */
  refused(used: Credentials): boolean | Promise<boolean>;
  close?(): void;
}

export interface WireRequest extends Pick<
  ApiRequest,
  "method" | "query" | "operation" | "newConnection" | "urgent" | "~awaitTurn"
> {
  /** The path, with the server's prefix, and the query. */
  target: string;
  headers: RequestHeaders;
  body: string | Uint8Array | undefined;
  tls: TlsMaterial;
  streaming: boolean;
  /** What a timeout names, if not the server. The wire sets it. */
  awaits?: string;
  /** The Node wire's `Upgrade`, whose type would bring Node's declarations to every user of these. */
  upgrade?: unknown;
}

export type UpgradingRequest = ApiRequest & Pick<WireRequest, "upgrade">;

/** The body is decompressed, and must be read in one of the two ways unless the call is cancelled. */
export interface WireResponse {
  status: number;
  headers: ResponseHeaders;
  text(): Promise<string>;
  chunks(): AsyncIterator<Uint8Array>;
  /** Hears that the last chunk has been read. */
  onEnd?(): void;
}

/** Moves one request and its response. Retries, timeouts and errors are the transport's business. */
export interface Wire {
  /** Cancelling the call frees whatever the request holds. */
  send(request: WireRequest, call: Cancellation): Promise<WireResponse>;
  close(): Promise<void>;
}

export function isWatch({ operation, query }: Pick<ApiRequest, "operation" | "query">): boolean {
  return operation?.verb === "watch" || String(query?.watch) === "true";
}

export function sameTls(a: TlsMaterial, b: TlsMaterial): boolean {
  return a.ca === b.ca && a.cert === b.cert && a.key === b.key;
}

/** An error in the style of the system's own, which the transport wraps in a `NetworkError`. */
export function codedError(code: string, message: string): Error {
  return Object.assign(new Error(message), { code });
}
