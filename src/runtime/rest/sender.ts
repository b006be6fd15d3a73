import { systemClock, type Clock } from "../clock.js";
import type { Cancellation } from "./cancellation.js";
import { ConfigError, isConfigError, messageOf, NetworkError } from "./errors.js";
import { redact, retryAfterSeconds, subjectOf, toApiError, toNetworkError } from "./failures.js";
import { addHeaders, commonHeaders } from "./headers.js";
import { callSafely } from "./hooks.js";
import { parseJson, stringifyJson } from "../../core/index.js";
import type { Slots } from "./node/slots.js";
import type { RequestEvent, TransportOptions } from "./options.js";
import { type RateLimiter, rateLimiter } from "./rate-limiter.js";
import { withoutSecretValues } from "./secret-values.js";
import type { ApiRequest } from "./transport.js";
import { formatTarget } from "./url.js";
import { parseWarnings, warningPrinter } from "./warnings.js";
import type {
  Credentials,
  CredentialSource,
  RequestHeaders,
  UpgradingRequest,
  Wire,
  WireRequest,
  WireResponse,
} from "./wire.js";

const DEFAULT_TIMEOUT_MS = 90_000;
const DEFAULT_MAX_RETRIES = 10;
const LOST_CONNECTION_DELAY_MS = 1000;

/** What a transport talks through. */
export interface Link {
  server: URL;
  wire: Wire;
  credentials: CredentialSource;
  /** Bounds the requests under way. Absent where the platform does that. */
  slots?: Slots;
}

export interface Reply {
  response: WireResponse;
  /** Undefined for a stream, whose body is still to be read. */
  body: unknown;
}

interface Failed {
  error: unknown;
  response: WireResponse | undefined;
}

/** Sends a request as often as the rules allow: credentials, rate limit, timeout, hooks and retries. */
export class Sender {
  readonly #wire: Wire;
  readonly #credentials: CredentialSource;
  readonly #slots: Slots | undefined;
  readonly #origin: string;
  readonly #pathPrefix: string;
  readonly #headers: RequestHeaders;
  readonly #clock: Clock;
  readonly #hooks: Pick<TransportOptions, "onRequest" | "onResponse" | "onWarning">;
  readonly #limiter: RateLimiter | undefined;
  readonly #timeoutMs: number;
  readonly #maxRetries: number;

  constructor({ server, wire, credentials, slots }: Link, options: TransportOptions) {
    const { clock = systemClock, rateLimit, onRequest, onResponse, onWarning = warningPrinter() } = options;
    this.#wire = wire;
    this.#credentials = credentials;
    this.#slots = slots;
    this.#origin = server.origin;
    this.#pathPrefix = server.pathname.replace(/\/+$/, "");
    this.#headers = commonHeaders(options);
    this.#clock = clock;
    this.#hooks = { onRequest, onResponse, onWarning };
    this.#limiter = rateLimit && rateLimiter(clock, rateLimit.qps, rateLimit.burst);
    this.#timeoutMs = notNegative("timeoutMs", options.timeoutMs ?? DEFAULT_TIMEOUT_MS);
    this.#maxRetries = notNegative("maxRetries", options.maxRetries ?? DEFAULT_MAX_RETRIES);
  }

  async send(request: UpgradingRequest, call: Cancellation, streaming: boolean): Promise<Reply> {
    const target = this.#pathPrefix + formatTarget(request.path, request.query);
    const body = encodeBody(request);
    const { method, newConnection = false, urgent, upgrade } = request;
    const waitsItsTurn = !urgent && !isWatch(request);
    const slots = waitsItsTurn && !streaming ? this.#slots : undefined;
    let replayed = false;
    for (let attempt = 1; ; attempt++) {
      // Both waits come before the timer starts, and before credentials that could expire meanwhile.
      if (waitsItsTurn && this.#limiter) await this.#limiter(call);
      await slots?.take(call);
      let credentials: Credentials;
      let outcome: Reply | Failed;
      try {
        credentials = await askSource(request, call, () => this.#credentials.current());
        const headers = this.#headersFor(request, credentials);
        const outgoing = {
          method,
          target,
          headers,
          body,
          tls: credentials.tls,
          streaming,
          newConnection,
          urgent,
          upgrade,
        };
        outcome = await this.#attempt(request, outgoing, attempt, call);
      } finally {
        slots?.give();
      }
      if (!("error" in outcome)) return outcome;
      call.throwIfCancelled();

      if (outcome.response?.status === 401) {
        const renewed = await askSource(request, call, () => this.#credentials.refused(credentials));
        if (!renewed || replayed) throw outcome.error;
        replayed = true;
        continue;
      }
      const delayMs = attempt <= this.#maxRetries ? retryDelayMs(request, outcome) : undefined;
      if (delayMs === undefined) throw outcome.error;
      await call.sleep(this.#clock, delayMs);
    }
  }

  /** What to throw for an error that the wire threw. */
  explain(request: ApiRequest, call: Cancellation, error: unknown): unknown {
    if (call.cancelled) return call.reason;
    return isConfigError(error) ? error : toNetworkError(request, this.#origin, error);
  }

  #headersFor(request: ApiRequest, { authorization }: Credentials): RequestHeaders {
    const headers = { ...this.#headers };
    if (authorization !== undefined) headers.authorization = authorization;
    if (request.body !== undefined) headers["content-type"] = "application/json";
    addHeaders(headers, request.headers);
    return headers;
  }

  async #attempt(
    request: ApiRequest,
    outgoing: WireRequest,
    attempt: number,
    call: Cancellation,
  ): Promise<Reply | Failed> {
    const event: RequestEvent = {
      method: request.method,
      url: this.#origin + outgoing.target,
      operation: request.operation,
      attempt,
      setHeader: (name, value) => addHeaders(outgoing.headers, { [name]: value }),
    };
    const { onRequest, onResponse, onWarning } = this.#hooks;
    callSafely("onRequest", onRequest, event);
    const startedAt = this.#clock.now();
    const stopTimer = this.#startTimer(request, call);
    const outcome = await this.#exchange(request, outgoing, call);
    stopTimer?.();

    const { warning, "audit-id": auditId } = outcome.response?.headers ?? {};
    for (const message of warning ? parseWarnings(redact(warning, outgoing.headers)) : [])
      callSafely("onWarning", onWarning, withoutSecretValues(message, request), event);
    callSafely("onResponse", onResponse, {
      request: event,
      status: outcome.response?.status,
      error: "error" in outcome ? outcome.error : undefined,
      durationMs: this.#clock.now() - startedAt,
      auditId,
    });
    return outcome;
  }

  async #exchange(request: ApiRequest, outgoing: WireRequest, call: Cancellation): Promise<Reply | Failed> {
    let response: WireResponse | undefined;
    try {
      call.throwIfCancelled();
      response = await call.race(this.#wire.send(outgoing, call));
      const succeeded = response.status >= 101 && response.status <= 206;
      if (succeeded && outgoing.streaming) return { response, body: undefined };
      const text = await call.race(response.text());
      if (succeeded) return { response, body: decodeBody(response, text) };
      return { response, error: toApiError(request, response, redact(text, outgoing.headers)) };
    } catch (error) {
      return { response, error: this.explain(request, call, error) };
    }
  }

  #startTimer(request: ApiRequest, call: Cancellation): (() => void) | undefined {
    const timeoutMs = request.timeoutMs ?? this.#timeoutMs;
    if (!(timeoutMs > 0)) return undefined;
    return this.#clock.after(timeoutMs, () => {
      const message = `${subjectOf(request)}: timed out after ${timeoutMs} ms waiting for ${this.#origin}`;
      call.cancel(new NetworkError(message, { code: "ETIMEDOUT", operation: request.operation }));
    });
  }
}

function notNegative(option: string, value: number): number {
  if (!(value >= 0)) throw new ConfigError(`${option} must be 0 or more, not ${value}`);
  return value;
}

function isWatch({ operation, query }: ApiRequest): boolean {
  return operation?.verb === "watch" || String(query?.watch) === "true";
}

async function askSource<T>(request: ApiRequest, call: Cancellation, ask: () => T | Promise<T>): Promise<T> {
  try {
    call.throwIfCancelled();
    const answer = ask();
    return answer instanceof Promise ? await call.race(answer) : answer;
  } catch (cause) {
    call.throwIfCancelled();
    throw new ConfigError(`${subjectOf(request)}: cannot get credentials: ${messageOf(cause)}`, { cause });
  }
}

function encodeBody(request: ApiRequest): WireRequest["body"] {
  if (request.body instanceof Uint8Array) return request.body;
  try {
    return request.body === undefined ? undefined : stringifyJson(request.body);
  } catch (cause) {
    throw new TypeError(`${subjectOf(request)}: ${messageOf(cause)}`, { cause });
  }
}

function decodeBody({ headers }: WireResponse, text: string): unknown {
  if (text === "") return undefined;
  const declaredJson = /^[^;]*json\s*(?:;|$)/i.test(headers["content-type"] ?? "");
  if (!declaredJson && headers["content-type"] !== undefined) return text;
  try {
    return parseJson(text);
  } catch {
    if (!declaredJson) return text;
    // The parser's own message quotes the text, which may be a Secret.
    throw Object.assign(new SyntaxError("the reply is not valid JSON"), { code: "ERR_INVALID_JSON" });
  }
}

/** Undefined if the request must not be repeated. */
function retryDelayMs(request: UpgradingRequest, { error, response }: Failed): number | undefined {
  if (response && (response.status === 429 || response.status >= 500)) {
    const seconds = retryAfterSeconds(response.headers);
    return seconds === undefined ? undefined : seconds * 1000;
  }
  const { code } = error as { code?: unknown };
  const lost = code === "ECONNRESET" || code === "EPIPE" || (code === "ETIMEDOUT" && isWatch(request));
  // An upgrade is a GET too, but its command may already be running.
  return lost && request.method === "GET" && !request.upgrade ? LOST_CONNECTION_DELAY_MS : undefined;
}
