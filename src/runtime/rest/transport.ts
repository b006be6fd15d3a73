export type HttpMethod = "GET" | "POST" | "PUT" | "PATCH" | "DELETE";

/** Undefined values are left out, and an array repeats its key. */
export type Query = Readonly<Record<string, string | number | boolean | readonly string[] | undefined>>;

/** What a request means to Kubernetes, for error messages, logs and traces. */
export interface Operation {
  /** `get`, `list`, `watch`, `create`, `update`, `patch`, `apply`, `delete` or `deleteCollection`. */
  verb: string;
  group: string;
  version: string;
  /** The plural in the URL. */
  resource: string;
  subresource?: string | undefined;
  namespace?: string | undefined;
  name?: string | undefined;
}

export interface ApiRequest {
  method: HttpMethod;
  /** From the server's root, with every segment already escaped. */
  path: string;
  query?: Query | undefined;
  /** Sent as JSON; a `Uint8Array` is sent as it is. */
  body?: unknown;
  /** Lower-case names. `accept` and `content-type` default to `application/json`. */
  headers?: Readonly<Record<string, string>> | undefined;
  signal?: AbortSignal | undefined;
  /** Replaces the transport's timeout of one attempt; 0 is none. For a stream it covers only the wait for headers. */
  timeoutMs?: number | undefined;
  /** Closes the idle connections first. For the attempt after a connection died without a word. */
  newConnection?: boolean | undefined;
  /** Goes ahead of `rateLimit` and `maxConcurrentRequests`, and uses up neither. A watch always does. */
  urgent?: boolean | undefined;
  /** For informers: a page's watch over `fetch` awaits this before it takes one of the page's few connections. */
  "~awaitTurn"?: (
    origin: string,
    connections: { readonly waiting: ReadonlySet<unknown> },
    ended: Promise<unknown>,
  ) => Promise<unknown>;
  operation?: Operation | undefined;
}

/** A GET that asks for a WebSocket. */
export interface UpgradeRequest extends ApiRequest {
  /** The subprotocols that the caller speaks, best first. */
  protocols: readonly string[];
  /**
   * The WebSocket client that `connect()`'s transport needs. It travels with the request, so that a program that
   * opens no WebSocket bundles none. A wrapper passes it on, and any other transport ignores it.
   */
  "~webSocket"?: unknown;
}

/** Lower-case names. A repeated header's values are joined with commas. */
export type ResponseHeaders = Readonly<Record<string, string | undefined>>;

export interface ApiResponse {
  status: number;
  headers: ResponseHeaders;
  /** Parsed if it is JSON, otherwise text; undefined if empty. */
  body: unknown;
}

export interface ApiStream {
  status: number;
  headers: ResponseHeaders;
  /** Decompressed bytes as they arrive. Leaving the loop, or aborting the signal, frees the connection. */
  body: AsyncIterable<Uint8Array>;
}

/** An open WebSocket. The request's signal ends it, as does closing the transport. */
export interface ApiSocket {
  /** The one of `protocols` that the server chose. */
  readonly protocol: string;
  /** Each message whole. It ends when either side closes, and rejects if the connection is lost. */
  readonly messages: AsyncIterable<Uint8Array>;
  /** Resolves once there is room for more. */
  send(message: Uint8Array): Promise<void>;
  /** Closes after what was sent. Abort the request's signal to close at once. */
  close(): Promise<void>;
}

/** What every client sends its requests through. Its calls reject with an `ApiError` when the server reports a failure. */
export interface Transport {
  /** The namespace of the kubeconfig context or of the pod; `default` if neither names one. */
  readonly namespace: string;
  /** The field manager of writes that name none. */
  readonly fieldManager: string | undefined;
  request(request: ApiRequest): Promise<ApiResponse>;
  stream(request: ApiRequest): Promise<ApiStream>;
  /** For `exec`, `spawn`, `attach` and `portForward`. Everything else works without it. */
  upgrade?(request: UpgradeRequest): Promise<ApiSocket>;
  /** Ends every request and stream, and leaves no socket or timer behind. */
  close(): Promise<void>;
  [Symbol.asyncDispose](): Promise<void>;
}
