import {
  ApiError,
  type ApiRequest,
  type ApiResponse,
  type ApiSocket,
  type ApiStream,
  isApiError,
  isNetworkError,
  NetworkError,
  onAbort,
  type ResponseHeaders,
  statusWithoutSecretValues,
  subjectOf,
  type Transport,
  type UpgradeRequest,
  withoutSecretValues,
} from "../../runtime/index.js";
import { parseJson, stringifyJson } from "../../core/index.js";
import { ADMIN, type TestUser } from "../cluster/options.js";
import type { Caller, Reply } from "./call.js";
import type { Ongoing } from "./feed.js";
import { notModelled } from "./status.js";

export interface FakeTransportOptions {
  /** The transport's default namespace. Default: `default`. */
  namespace?: string | undefined;
  /** The field manager of writes that name none. Default: `kgen-test`. */
  fieldManager?: string | undefined;
  /** Who webhooks are told is writing. Default: `admin`, in `system:masters`, as in a test cluster. */
  user?: TestUser | undefined;
}

export interface Answer {
  reply: Reply;
  warnings: readonly string[];
}

/** Must do nothing once the signal has aborted. */
export type Handler = (request: ApiRequest, caller: Caller & { signal: AbortSignal }) => Promise<Answer>;

/** A connection to a fake. Everything crosses it as text, so a test and the server never share an object. */
export class FakeTransport implements Transport {
  readonly namespace: string;
  readonly fieldManager: string;
  readonly #handle: Handler;
  readonly #user: TestUser;
  readonly #open = new Set<AbortController>();
  #isClosed = false;

  constructor(
    handle: Handler,
    { namespace = "default", fieldManager = "kgen-test", user = ADMIN }: FakeTransportOptions,
  ) {
    this.#handle = handle;
    this.#user = user;
    this.namespace = namespace;
    this.fieldManager = fieldManager;
  }

  async request(request: ApiRequest): Promise<ApiResponse> {
    const { reply, warnings } = await this.#send(request);
    if ("feed" in reply) throw dismiss(reply.feed, notModelled("a stream through request()", "use stream()"));
    return { ...headOf(reply, warnings), body: parseJson(stringifyJson(reply.body)) };
  }

  async stream(request: ApiRequest): Promise<ApiStream> {
    const { reply, warnings } = await this.#send(request);
    if ("socket" in reply)
      throw dismiss(reply.feed, notModelled("a WebSocket through stream()", "use upgrade()"));
    return { ...headOf(reply, warnings), body: encode("text" in reply ? reply.text : [textOf(reply.body)]) };
  }

  async upgrade(request: UpgradeRequest): Promise<ApiSocket> {
    const { reply } = await this.#send(request);
    if ("socket" in reply) return reply.socket;
    const error = notModelled(`a WebSocket to ${request.path}`);
    throw "feed" in reply ? dismiss(reply.feed, error) : error;
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    for (const exchange of this.#open) exchange.abort(closedError());
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  async #send(request: ApiRequest): Promise<Answer> {
    const { signal, release } = this.#begin(request);
    try {
      signal.throwIfAborted();
      const aborted = new Promise<never>((_, reject) =>
        signal.addEventListener("abort", () => reject(signal.reason)),
      );
      const answer = await Promise.race([this.#handle(request, { user: this.#user, signal }), aborted]);
      const { reply } = answer;
      if ("feed" in reply) {
        aborted.catch((reason: unknown) => reply.feed.abort(reason));
        void reply.feed.ended.then(release);
      } else release();
      return { reply, warnings: answer.warnings.map((text) => withoutSecretValues(text, request)) };
    } catch (error) {
      release();
      throw error === request.signal?.reason ? error : describe(error, request);
    }
  }

  /** One signal for the caller's abort and for `close()`. */
  #begin({ signal }: ApiRequest): { signal: AbortSignal; release: () => void } {
    const exchange = new AbortController();
    const abort = (): void => exchange.abort(signal?.reason);
    if (signal?.aborted) abort();
    if (this.#isClosed) exchange.abort(closedError());
    const unfollow = onAbort(signal, abort);
    this.#open.add(exchange);
    const release = (): void => {
      unfollow();
      this.#open.delete(exchange);
    };
    return { signal: exchange.signal, release };
  }
}

function closedError(): NetworkError {
  return new NetworkError("the transport is closed", { code: "ERR_TRANSPORT_CLOSED" });
}

/** Names the request in the error, as a real transport does. */
function describe(error: unknown, request: ApiRequest): unknown {
  const { operation } = request;
  const subject = subjectOf(request);
  if (isApiError(error))
    return new ApiError(statusWithoutSecretValues(error.status, request), operation, subject);
  return isNetworkError(error)
    ? new NetworkError(`${subject}: ${error.message}`, { code: error.code, operation })
    : error;
}

function headOf(reply: Reply, warnings: readonly string[]): { status: number; headers: ResponseHeaders } {
  const warning = warnings.map((text) => `299 - ${JSON.stringify(text)}`).join(", ");
  const headers = {
    "content-type": ("contentType" in reply && reply.contentType) || "application/json",
    ...(warning && { warning }),
  };
  return { status: reply.code ?? 200, headers };
}

function dismiss(feed: Ongoing, error: Error): Error {
  feed.abort(error);
  return error;
}

function textOf(body: unknown): string {
  return typeof body === "string" ? body : `${stringifyJson(body)}\n`;
}

async function* encode(texts: AsyncIterable<string> | string[]): AsyncGenerator<Uint8Array, void, undefined> {
  for await (const text of texts) yield new TextEncoder().encode(text);
}
