import { parseJsonObject, type Status } from "../../core/index.js";
import { ApiError, describeOperation, isConfigError, messageOf, NetworkError } from "./errors.js";
import { REDACTED, statusWithoutSecretValues, withoutSecretValues } from "./secret-values.js";
import { reasonForCode } from "./status-reasons.js";
import type { ApiRequest, ResponseHeaders } from "./transport.js";
import type { RequestHeaders, WireResponse } from "./wire.js";

export const NO_EXPLANATION = "the server gave no explanation";
const LONGEST_QUOTED_REPLY = 2048;
/** Shorter secrets are ordinary words, which a message may hold for other reasons. */
const SHORTEST_SECRET = 8;

/** What opens the message of an error. */
export function subjectOf({ operation, method, path }: ApiRequest): string {
  return operation ? describeOperation(operation) : `${method} ${path}`;
}

/** Undefined unless the header is a whole number. */
export function retryAfterSeconds({ "retry-after": value = "" }: ResponseHeaders): number | undefined {
  return /^\d+$/.test(value) ? Number(value) : undefined;
}

/** Gateways and error pages sometimes quote the request's headers. */
export function redact(text: string, sent: RequestHeaders): string {
  let redacted = text;
  for (const [name, value] of Object.entries(sent)) {
    if (typeof value !== "string" || !/auth|token|cookie|secret|key/.test(name)) continue;
    const bare = value.replace(/^(?:Bearer|Basic) /, "");
    for (const secret of [value, bare, JSON.stringify(bare).slice(1, -1)]) {
      if (secret.length >= SHORTEST_SECRET) redacted = redacted.replaceAll(secret, REDACTED);
    }
  }
  return redacted;
}

/** Uses the reply's `Status`, or makes one from its code and text. */
export function toApiError(request: ApiRequest, response: WireResponse, text: string): ApiError {
  const sent = parseJsonObject(text) as Status | undefined;
  const status =
    sent?.kind === "Status" && sent.status === "Failure"
      ? statusWithoutSecretValues(sent, request)
      : synthesizeStatus(request, response.status, withoutSecretValues(text, request));
  status.code ||= response.status;
  const delay = retryAfterSeconds(response.headers);
  if (delay !== undefined) status.details = { retryAfterSeconds: delay, ...status.details };
  return new ApiError(status, request.operation, subjectOf(request));
}

function synthesizeStatus(request: ApiRequest, code: number, text: string): Status {
  const known = code === 409 && request.method === "POST" ? "AlreadyExists" : reasonForCode(code);
  // Browsers show a redirect as status 0.
  const redirected = code === 0 || (code >= 300 && code < 400);
  return {
    apiVersion: "v1",
    kind: "Status",
    status: "Failure",
    code,
    reason: known ?? (code >= 500 ? "InternalError" : ""),
    message: redirected
      ? "the server answered with a redirect, which is not followed; check the server's URL"
      : text.trim().slice(0, LONGEST_QUOTED_REPLY) || NO_EXPLANATION,
  };
}

export function networkError(
  request: ApiRequest,
  code: string,
  fault: string,
  cause?: unknown,
): NetworkError {
  return new NetworkError(`${subjectOf(request)}: ${fault}`, { code, cause, operation: request.operation });
}

/** What to throw for what a socket or `fetch` threw. */
export function explain(request: ApiRequest, origin: string, cause: unknown): Error {
  if (isConfigError(cause)) return cause;
  const root = rootOf(cause);
  // Node attaches the bytes of a reply that it cannot parse, and those may quote the request.
  for (const key of ["rawPacket", "data"]) Reflect.deleteProperty(Object(root) as object, key);
  const code = codeOf(root);
  const message = messageOf(root).trim();
  const fault = `no complete answer from ${origin}: ${message}${message.includes(code) ? "" : ` (${code})`}`;
  return networkError(request, code, fault, cause);
}

/** `fetch` hides the system's error in `cause`, and a host with several addresses fails with all of theirs. */
export function rootOf(error: unknown, depth = 5): unknown {
  const { cause, errors } = (error ?? {}) as { cause?: unknown; errors?: unknown[] };
  return depth > 0 ? rootOf(errors?.[0] ?? cause ?? error, depth - 1) : error;
}

/** The `fetch` of Node and of Bun have their own names for the system's errors. */
function codeOf(error: unknown): string {
  const code = (error as { code?: unknown } | null | undefined)?.code;
  if (typeof code !== "string") return "ERR_NETWORK";
  if (code === "UND_ERR_SOCKET" || code === "ConnectionClosed") return "ECONNRESET";
  if (code === "ConnectionRefused") return "ECONNREFUSED";
  return /^UND_ERR_.*_TIMEOUT$/.test(code) ? "ETIMEDOUT" : code;
}
