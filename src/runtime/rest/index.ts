export { connect } from "./connect.js";
export {
  ApiError,
  isAlreadyExists,
  isApiError,
  isBadRequest,
  isConfigError,
  isConflict,
  isExpired,
  isForbidden,
  isInternalError,
  isInvalid,
  isMethodNotAllowed,
  isNetworkError,
  isNotFound,
  isRequestEntityTooLarge,
  isServiceUnavailable,
  isTimeout,
  isTooManyRequests,
  isTransportClosed,
  isUnauthorized,
  isUnsupportedMediaType,
  NetworkError,
  type ConfigError,
} from "./errors.js";
export { createFetchTransport, type FetchTransportOptions } from "./fetch-transport.js";
export type { Fetch } from "./fetch-wire.js";
export { getBigInt, parseJson, setBigInt, stringifyJson } from "../../core/index.js";
export type {
  ConnectOptions,
  ExecOptions,
  Impersonation,
  KubeConfigLike,
  RequestEvent,
  ResponseEvent,
  TokenSource,
  TransportOptions,
} from "./options.js";
export type * from "./transport.js";
