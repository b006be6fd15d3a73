import type { Status } from "../../core/index.js";
import { STATUS_REASONS, type StatusReason } from "./status-reasons.js";
import type { Operation } from "./transport.js";

// Brands, because two generated SDKs in one program each carry their own copy of these classes.
const BRAND = /* @__PURE__ */ Symbol.for("kgen.error");

export function brand(error: Error, name: string): void {
  Object.defineProperties(error, {
    [BRAND]: { value: name },
    name: { value: name, writable: true, configurable: true },
  });
}

export function hasBrand(error: unknown, name: string): boolean {
  return (error as { [BRAND]?: string } | null | undefined)?.[BRAND] === name;
}

/** For example `get manors.farm.example.com/status "web" in namespace "prod"`. */
export function describeOperation({
  verb,
  group,
  resource,
  subresource,
  name,
  namespace,
}: Operation): string {
  return (
    `${verb} ${resource}${group ? `.${group}` : ""}${subresource ? `/${subresource}` : ""}` +
    (name ? ` ${JSON.stringify(name)}` : "") +
    (namespace ? ` in namespace ${JSON.stringify(namespace)}` : "")
  );
}

export function messageOf(error: unknown): string {
  const message = (error as Partial<Error> | null | undefined)?.message;
  return typeof message === "string" ? message : String(error);
}

/** The server answered, and reported a failure. */
export class ApiError extends Error {
  /** The server's `Status`, or one made from a reply that held none. */
  declare readonly status: Status;
  /** The HTTP status code. */
  declare readonly code: number;
  /** Such as `NotFound`. Empty if the server gave none. */
  declare readonly reason: string;
  declare readonly operation: Operation | undefined;

  /** `subject` opens the message. By default it describes the operation. */
  constructor(status: Status, operation?: Operation, subject = operation && describeOperation(operation)) {
    const code = status.code ?? 500;
    const reason = status.reason ?? "";
    const verdict = reason ? `${code} ${reason}` : code;
    const cause = status.message || "the request failed";
    const wayOut = cause.includes("strict decoding error")
      ? '; to drop unknown fields on purpose, pass fieldValidation: "Ignore"'
      : "";
    super(`${subject ? `${subject}: ` : ""}${cause} (${verdict})${wayOut}`);
    this.status = status;
    this.code = code;
    this.reason = reason;
    this.operation = operation;
    brand(this, "ApiError");
  }
}

/** No complete answer came. A write may or may not have taken effect. */
export class NetworkError extends Error {
  /**
   * The system's code, such as `ECONNREFUSED` or `CERT_HAS_EXPIRED`. `ETIMEDOUT` after any timeout,
   * `ERR_PROXY` if a proxy refused, `ERR_TRANSPORT_CLOSED` after `close()`, and `ERR_NETWORK` if unknown.
   */
  declare readonly code: string;
  declare readonly operation: Operation | undefined;

  constructor(
    message: string,
    { code, cause, operation }: { code: string; cause?: unknown; operation?: Operation | undefined },
  ) {
    super(message, cause === undefined ? {} : { cause });
    this.code = code;
    this.operation = operation;
    brand(this, "NetworkError");
  }
}

/** The kubeconfig or the options are wrong, or credentials could not be obtained. Nothing was sent. */
export class ConfigError extends Error {
  constructor(message: string, options?: { cause?: unknown }) {
    super(message, options);
    brand(this, "ConfigError");
  }
}

/** The server reported a failure. */
export function isApiError(error: unknown): error is ApiError {
  return hasBrand(error, "ApiError");
}

/** The server could not be reached, or its answer was cut short or late. */
export function isNetworkError(error: unknown): error is NetworkError {
  return hasBrand(error, "NetworkError");
}

/** The connection settings or credentials are unusable. */
export function isConfigError(error: unknown): error is ConfigError {
  return hasBrand(error, "ConfigError");
}

/** The request ended, or never began, because its transport was closed. */
export function isTransportClosed(error: unknown): error is NetworkError & { code: "ERR_TRANSPORT_CLOSED" } {
  return isNetworkError(error) && error.code === "ERR_TRANSPORT_CLOSED";
}

/** Narrower than `ApiError`, so that a guard that fails does not rule out every other `ApiError`. */
type Failure<Name extends string> = ApiError & { readonly "~is": { [Key in Name]: true } };

/** The reason decides. The code counts only when the reason is one that Kubernetes does not define. */
function failedWith(error: unknown, reason: StatusReason): boolean {
  if (!isApiError(error)) return false;
  return Object.hasOwn(STATUS_REASONS, error.reason)
    ? error.reason === reason
    : error.code === STATUS_REASONS[reason];
}

/** 400: the request itself makes no sense. */
export function isBadRequest(error: unknown): error is Failure<"BadRequest"> {
  return failedWith(error, "BadRequest");
}

/** 401: the credentials are missing or refused. */
export function isUnauthorized(error: unknown): error is Failure<"Unauthorized"> {
  return failedWith(error, "Unauthorized");
}

/** 403: the user may not do this. */
export function isForbidden(error: unknown): error is Failure<"Forbidden"> {
  return failedWith(error, "Forbidden");
}

/** 404: there is no such object, or no such resource. */
export function isNotFound(error: unknown): error is Failure<"NotFound"> {
  return failedWith(error, "NotFound");
}

/** For `.catch(ignoreNotFound)`: turns a 404 into undefined, and throws every other error again. */
export function ignoreNotFound(error: unknown): undefined {
  if (isNotFound(error)) return undefined;
  throw error;
}

/** 405: the resource does not have this verb. */
export function isMethodNotAllowed(error: unknown): error is Failure<"MethodNotAllowed"> {
  return failedWith(error, "MethodNotAllowed");
}

/** 409: the resourceVersion is stale, a precondition failed, or another manager owns an applied field. */
export function isConflict(error: unknown): error is Failure<"Conflict"> {
  return failedWith(error, "Conflict");
}

/** 409: an object of that name exists. */
export function isAlreadyExists(error: unknown): error is Failure<"AlreadyExists"> {
  return isApiError(error) && error.reason === "AlreadyExists";
}

/** Any 410: the resourceVersion or continue token is too old. */
export function isExpired(error: unknown): error is Failure<"Expired"> {
  return isApiError(error) && (error.code === 410 || error.reason === "Expired" || error.reason === "Gone");
}

/** 413: the body is over the server's limit. */
export function isRequestEntityTooLarge(error: unknown): error is Failure<"RequestEntityTooLarge"> {
  return isApiError(error) && (error.reason === "RequestEntityTooLarge" || error.code === 413);
}

/** 415: the resource does not take this kind of patch. */
export function isUnsupportedMediaType(error: unknown): error is Failure<"UnsupportedMediaType"> {
  return failedWith(error, "UnsupportedMediaType");
}

/** 422: the object fails validation. `status.details.causes` names the fields. */
export function isInvalid(error: unknown): error is Failure<"Invalid"> {
  return failedWith(error, "Invalid");
}

/** 429: the server is shedding load, or a disruption budget forbids an eviction. */
export function isTooManyRequests(error: unknown): error is Failure<"TooManyRequests"> {
  return isApiError(error) && (error.reason === "TooManyRequests" || error.code === 429);
}

/** 500: the server, or a webhook, failed. */
export function isInternalError(error: unknown): error is Failure<"InternalError"> {
  return failedWith(error, "InternalError");
}

/** 503: the server, or the aggregated API behind it, is not available. */
export function isServiceUnavailable(error: unknown): error is Failure<"ServiceUnavailable"> {
  return failedWith(error, "ServiceUnavailable");
}

/** The server gave up on the request, or the transport gave up waiting. */
export function isTimeout(
  error: unknown,
): error is Failure<"Timeout"> | (NetworkError & { code: "ETIMEDOUT" }) {
  if (isNetworkError(error)) return error.code === "ETIMEDOUT";
  return failedWith(error, "Timeout") || (isApiError(error) && error.reason === "ServerTimeout");
}
