/// <reference lib="esnext.disposable" preserve="true" />
// kgen/runtime: what talks to a cluster.

// Objects, selectors and patches.
export {
  type ApplyConfiguration,
  type DeepCopy,
  deepCopy,
  type DeepMutable,
  type DeepPartial,
  type DeepReadonly,
  type FieldSelector,
  type FieldValues,
  formatLabelSelector,
  getBigInt,
  type Immutable,
  type JsonPatchOperation,
  type KindDescriptor,
  type KindTypes,
  type KubernetesObject,
  labelMatcher,
  type Labels,
  type LabelSelector,
  type LabelSelectorRequirement,
  type ListMeta,
  type ManagedFieldsEntry,
  type Manifest,
  type MergeInto,
  type MergePatch,
  type MethodDescriptor,
  type ObjectList,
  type ObjectMeta,
  type OwnerReference,
  parseJson,
  type PrinterColumn,
  type Scale,
  type ScaleSubresource,
  type Scope,
  setBigInt,
  type SomeOf,
  type Status,
  type StatusCause,
  type StatusDetails,
  type StoredMeta,
  type StoredObject,
  type StrategicMergeInto,
  type StrategicPatch,
  stringifyJson,
  type StructuredLabelSelector,
  type Subresources,
  type Verb,
} from "../core/index.js";

// Connecting, and errors.
export type { Clock } from "./clock.js";
export { connect } from "./rest/connect.js";
export {
  ApiError,
  type ConfigError,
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
} from "./rest/errors.js";
export { createFetchTransport, type FetchTransportOptions } from "./rest/fetch-transport.js";
export type { Fetch } from "./rest/fetch-wire.js";
export type {
  ConnectOptions,
  ExecOptions,
  Impersonation,
  KubeConfigLike,
  RequestEvent,
  ResponseEvent,
  TokenSource,
  TransportOptions,
} from "./rest/options.js";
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

// Typed clients.
export { clientFor } from "./client/client-for.js";
export type {
  ApplyOptions,
  BookmarkWatchOptions,
  DeleteCollectionOptions,
  DeleteOptions,
  DryRun,
  GetOptions,
  ListOptions,
  ModifyOptions,
  PatchOptions,
  RequestOptions,
  SelectorOptions,
  WatchOptions,
  WriteOptions,
} from "./client/options.js";
export type {
  AllNamespacesClient,
  AllVerbs,
  BookmarkEvent,
  Edit,
  Patch,
  ResourceClient,
  ScaleInput,
  WatchEvent,
} from "./client/verbs.js";

// Informers, and waiting.
export type {
  AddEvent,
  DeleteEvent,
  EventHandler,
  EventOptions,
  HandlerRegistration,
  InformerEvent,
  UpdateEvent,
} from "./cache/events.js";
export { dropManagedFields, objectKey } from "./cache/objects.js";
export type {
  BackoffOptions,
  InformerErrorContext,
  InformerErrorListener,
  InformerFactoryOptions,
  InformerOptions,
  InformerStartOptions,
  Transform,
} from "./cache/options.js";
export type { Shard } from "./cache/shard.js";
export type {
  Cached,
  Index,
  IndexFunction,
  IndexValue,
  Informer,
  InformerStats,
  Lister,
  ListerOptions,
  MetadataOnly,
  PartialObjectMetadata,
} from "./cache/types.js";
export type { WaitTimeoutError } from "./cache/wait-timeout.js";
export {
  type WaitableClient,
  waitFor,
  type WaitOptions,
  waitUntilGone,
  type WaitUntilGoneOptions,
} from "./cache/wait.js";

// Printer columns.
export { type Cell, type CellOptions, cellsOf, columnsOf } from "./columns/cells.js";

// Exec, port forwarding and proxies.
export type { PodConnections, ProxyConnections } from "./streams/connections.js";
export type { ExecResult, PodExecOptions } from "./streams/exec.js";
export type { PortForwardOptions, Tunnel } from "./streams/port-forward.js";
export type { ProxyOptions } from "./streams/proxy.js";
export type { RemoteProcess, SpawnOptions } from "./streams/remote-process.js";

// Kinds without generated code.
export { Discovery, type DiscoveryOptions, type ServerVersion } from "./dynamic/discovery.js";
export { DynamicClient } from "./dynamic/dynamic-client.js";
export { DynamicInformerFactory } from "./dynamic/informers.js";
export type { FieldPath } from "./dynamic/nested.js";
export type { ResourceReference } from "./dynamic/reference.js";
export type { DynamicResourceClient } from "./dynamic/resource-client.js";
export type {
  ApiGroup,
  ApiResource,
  DiscoveryFailure,
  DiscoveryResult,
  GroupVersionResource,
} from "./dynamic/resources.js";
export { isNoMatch, type NoMatchError, RESTMapper } from "./dynamic/rest-mapper.js";
export type { Table, TableColumn, TableOptions, TableRow } from "./dynamic/table.js";
export { type StoredUnstructured, Unstructured, type UnstructuredTypes } from "./dynamic/unstructured.js";

// Installing manifests.
export type { ApplyResult } from "./manifests/apply-all.js";
export {
  type ApplyError,
  type ApplyFailure,
  isApplyError,
  isNotReady,
  isPruneError,
  type NotReadyError,
  type PruneError,
} from "./manifests/errors.js";
export type { ObjectName } from "./manifests/object-name.js";
export type { ApplyAllOptions, ApplyProgress, PruneOptions } from "./manifests/options.js";
export { statusOf } from "./manifests/status.js";
export type { ObjectStatus } from "./manifests/status-fields.js";
export { parseManifests } from "./yaml/manifests.js";

// Quantities and durations.
export { durationMs, type Quantity, quantity, type QuantityInput } from "./values.js";

// For generated code. Users have committed code that imports these, so they stay as they are.
export { deepCopyFor, type Embedded, type Inherited, type StoredNamespacedMeta } from "../core/index.js";
export { SharedInformerFactory } from "./cache/factory.js";
export { BaseClientset, GroupVersionClient, type RestClient } from "./client/clientset.js";
export type { LogOptions, TextStream } from "./client/methods.js";
export { Scheme } from "./client/scheme.js";
export type { ScaleVerb, StandardVerb, StatusVerb } from "./client/verbs.js";
export { podConnections, proxyConnections } from "./streams/connections.js";
export { RUNTIME_VERSION } from "./version.js";
