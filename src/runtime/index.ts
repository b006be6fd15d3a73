// The client, for kgen's other folders. Users import public.ts.
export { onAbort } from "./abort.js";
export type { EventHandler, HandlerRegistration, InformerEvent } from "./cache/events.js";
export { SharedInformerFactory } from "./cache/factory.js";
export { isRefusal } from "./cache/failures.js";
export { acceptMetadata } from "./cache/list-watch.js";
export { SharedInformer } from "./cache/informer.js";
export { LAST_APPLIED, metadataOf, objectKey } from "./cache/objects.js";
export type { InformerErrorContext, InformerFactoryOptions, InformerOptions } from "./cache/options.js";
export { Pacer } from "./cache/pacer.js";
export { atLeast } from "./cache/settings.js";
export { type Shard, shardHash, ShardRange } from "./cache/shard.js";
export type { Cached, IndexValue, Informer, Lister, ListerOptions, MetadataOnly } from "./cache/types.js";
export { clientFor } from "./client/client-for.js";
export { checkTransport } from "./client/endpoint.js";
export type { RequestOptions } from "./client/options.js";
export { resourcePath } from "./client/paths.js";
export { withoutStringData } from "./client/string-data.js";
export type { ResourceClient } from "./client/verbs.js";
export { type Clock, sleep, systemClock } from "./clock.js";
export { waitUntilServed } from "./manifests/crd-wait.js";
export { dynamicResourceClient, type DynamicResourceClient } from "./dynamic/resource-client.js";
export { RESTMapper } from "./dynamic/rest-mapper.js";
export type { StoredUnstructured } from "./dynamic/unstructured.js";
export { cacheFolder } from "./host/cache-folder.js";
export { findProgram, foldersOf } from "./host/find-program.js";
export { Cancellation } from "./rest/cancellation.js";
export { connect } from "./rest/connect.js";
export {
  ApiError,
  ignoreNotFound,
  isAlreadyExists,
  isApiError,
  isConflict,
  isExpired,
  isForbidden,
  isInvalid,
  isNetworkError,
  isNotFound,
  isTransportClosed,
  isUnauthorized,
  messageOf,
  NetworkError,
} from "./rest/errors.js";
export { rootOf, subjectOf } from "./rest/failures.js";
export { basicFromUrl } from "./rest/headers.js";
export { NodeWire } from "./rest/node/node-wire.js";
export { chooseProxy } from "./rest/node/proxy-choice.js";
export { type Environment, withoutUndefined } from "./rest/options.js";
export {
  REDACTED,
  spellingsOf,
  statusWithoutSecretValues,
  withoutSecretValues,
} from "./rest/secret-values.js";
export { reasonForCode } from "./rest/status-reasons.js";
export { type TokenBucket, tokenBucket } from "./rest/token-bucket.js";
export type {
  ApiRequest,
  ApiResponse,
  ApiSocket,
  ApiStream,
  HttpMethod,
  Operation,
  Query,
  ResponseHeaders,
  Transport,
  UpgradeRequest,
} from "./rest/transport.js";
export type { WireRequest } from "./rest/wire.js";
export { countLines, decodeText, EncodingError, withPlainLines } from "./text.js";
export { type Parsed, parseDocument } from "./yaml/document.js";
export { type Expansion, MAX_DEPTH, MAX_EXPANSION } from "./yaml/limits.js";
export { itemsOf, kindOf } from "./yaml/lists.js";
export type { JsYaml } from "./yaml/load.js";
export { parseItems } from "./yaml/manifests.js";
export { positionFinder, type ValuePath } from "./yaml/positions.js";
export { resolveExactScalar } from "./yaml/scalars.js";
export { splitDocuments } from "./yaml/split.js";
export { SPECIAL_SPACE } from "./yaml/syntax-errors.js";
export { RUNTIME_VERSION } from "./version.js";
