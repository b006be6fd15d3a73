import { systemClock } from "../clock.js";
import type { Cancellation } from "./cancellation.js";
import { ConfigError, messageOf } from "./errors.js";
import { explain, networkError, redact, retryAfterSeconds, subjectOf, toApiError } from "./failures.js";
import { addHeaders, commonHeaders } from "./headers.js";
import { callSafely } from "./hooks.js";
import { parseJson, stringifyJson } from "../../core/index.js";
import type { RequestEvent, TransportOptions } from "./options.js";
import { rateLimiter } from "./rate-limiter.js";
import { withoutSecretValues } from "./secret-values.js";
import type { Slots } from "./slots.js";
import type { ApiRequest } from "./transport.js";
import { formatTarget } from "./url.js";
import { parseWarnings, warningPrinter } from "./warnings.js";
import {
  type Credentials,
  type CredentialSource,
  isWatch,
  type UpgradingRequest,
  type Wire,
  type WireRequest,
  type WireResponse,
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

interface Reply {
  response: WireResponse;
  /** Absent for a stream, whose body is still to be read. */
  body?: unknown;
}

interface Failed {
  error: unknown;
  response: WireResponse | undefined;
}

export type Send = (request: UpgradingRequest, call: Cancellation, streaming: boolean) => Promise<Reply>;

/** Sends a request as often as the rules allow: credentials, rate limit, timeout, hooks and retries. */
export function createSender({ server, wire, credentials, slots }: Link, options: TransportOptions): Send {
  const { clock = systemClock, rateLimit, onRequest, onResponse, onWarning = warningPrinter() } = options;
  const { origin } = server;
  const pathPrefix = server.pathname.replace(/\/+$/, "");
  const common = commonHeaders(options);
  const limiter = rateLimit && rateLimiter(clock, rateLimit.qps, rateLimit.burst);
  const defaultTimeoutMs = notNegative("timeoutMs", options.timeoutMs ?? DEFAULT_TIMEOUT_MS);
  const maxRetries = notNegative("maxRetries", options.maxRetries ?? DEFAULT_MAX_RETRIES);

  async function attemptOnce(
    request: ApiRequest,
    outgoing: WireRequest,
    attempt: number,
    call: Cancellation,
  ): Promise<Reply | Failed> {
    const event: RequestEvent = {
      method: request.method,
      url: origin + outgoing.target,
      operation: request.operation,
      attempt,
      setHeader: (name, value) => addHeaders(outgoing.headers, { [name]: value }),
    };
    callSafely("onRequest", onRequest, event);
    const startedAt = clock.now();
    const outcome = await exchange(request, outgoing, call);

    const { headers, status } = outcome.response ?? {};
    for (const message of headers?.warning ? parseWarnings(redact(headers.warning, outgoing.headers)) : [])
      callSafely("onWarning", onWarning, withoutSecretValues(message, request), event);
    callSafely("onResponse", onResponse, {
      request: event,
      status,
      error: (outcome as Partial<Failed>).error,
      durationMs: clock.now() - startedAt,
      auditId: headers?.["audit-id"],
    });
    return outcome;
  }

  async function exchange(
    request: ApiRequest,
    outgoing: WireRequest,
    call: Cancellation,
  ): Promise<Reply | Failed> {
    const timeoutMs = request.timeoutMs ?? defaultTimeoutMs;
    const timeOut = (): void => {
      const fault = `timed out after ${timeoutMs} ms waiting for ${outgoing.awaits ?? origin}`;
      call.cancel(networkError(request, "ETIMEDOUT", fault));
    };
    const stopTimer = timeoutMs > 0 ? clock.after(timeoutMs, timeOut) : undefined;
    let response: WireResponse | undefined;
    try {
      call.throwIfCancelled();
      response = await call.race(wire.send(outgoing, call));
      const succeeded = response.status >= 101 && response.status <= 206;
      if (succeeded && outgoing.streaming) return { response };
      const text = await call.race(response.text());
      if (succeeded) return { response, body: decodeBody(response.headers["content-type"], text) };
      return { response, error: toApiError(request, response, redact(text, outgoing.headers)) };
    } catch (error) {
      return { response, error: call.cancelled ? call.reason : explain(request, origin, error) };
    } finally {
      stopTimer?.();
    }
  }

  return async (request, call, streaming) => {
    const target = pathPrefix + formatTarget(request.path, request.query);
    const body = encodeBody(request);
    const waitsItsTurn = !request.urgent && !isWatch(request);
    const queue = waitsItsTurn && !streaming ? slots : undefined;
    let replayed = false;
    for (let attempt = 1; ; attempt++) {
      // Both waits come before the timer starts, and before credentials that could expire meanwhile.
      if (waitsItsTurn && limiter) await limiter(call);
      await queue?.take(call);
      let used: Credentials;
      let outcome: Reply | Failed;
      try {
        used = await askSource(request, call, () => credentials.current());
        const headers = { ...common };
        if (used.authorization) headers.authorization = used.authorization;
        if (body !== undefined) headers["content-type"] = "application/json";
        addHeaders(headers, request.headers);
        const outgoing = { ...request, target, headers, body, tls: used.tls, streaming };
        outcome = await attemptOnce(request, outgoing, attempt, call);
      } finally {
        queue?.give();
      }
      if (!("error" in outcome)) return outcome;
      call.throwIfCancelled();

      if (outcome.response?.status === 401) {
        const renewed = await askSource(request, call, () => credentials.refused(used));
        if (!renewed || replayed) throw outcome.error;
        replayed = true;
        continue;
      }
      const delayMs = retryDelayMs(request, outcome);
      if (delayMs === undefined || attempt > maxRetries) throw outcome.error;
      await call.sleep(clock, delayMs);
    }
  };
}

function notNegative(option: string, value: number): number {
  if (!(value >= 0)) throw new ConfigError(`${option} must be 0 or more, not ${value}`);
  return value;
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
  const { body } = request;
  try {
    return body === undefined || body instanceof Uint8Array ? body : stringifyJson(body);
  } catch (cause) {
    throw new TypeError(`${subjectOf(request)}: ${messageOf(cause)}`, { cause });
  }
}

function decodeBody(type: string | undefined, text: string): unknown {
  if (text === "") return undefined;
  if (type && !/^[^;]*json\s*(?:;|$)/i.test(type)) return text;
  try {
    return parseJson(text);
  } catch {
    if (!type) return text;
    // The parser's own message quotes the text, which may be a Secret.
    throw Object.assign(new SyntaxError("the reply is not valid JSON"), { code: "ERR_INVALID_JSON" });
  }
}

/** Undefined if the request must not be repeated. */
function retryDelayMs(request: UpgradingRequest, { error, response }: Failed): number | undefined {
  if (response && (response.status === 429 || response.status >= 500)) {
    const seconds = retryAfterSeconds(response.headers);
    return seconds && seconds * 1000;
  }
  const { code } = error as { code?: unknown };
  const lost = code === "ECONNRESET" || code === "EPIPE" || (code === "ETIMEDOUT" && isWatch(request));
  // An upgrade is a GET too, but its command may already be running.
  return lost && request.method === "GET" && !request.upgrade ? LOST_CONNECTION_DELAY_MS : undefined;
}
