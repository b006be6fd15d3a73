// kgen/controller: what an operator needs on top of clients and informers.

// The manager.
export { jsonLogger, type JsonLoggerOptions, type LogFields, type Logger, type LogLevel } from "./logger.js";
export type { Check } from "./manager/endpoints.js";
export type { EventRecorder, EventType } from "./manager/events.js";
export type { LeaderElectionOptions } from "./manager/leader-election.js";
export { Manager } from "./manager/manager.js";
export type {
  CertificateFiles,
  IdleOptions,
  ManagerOptions,
  RunOptions,
  SecureMetricsOptions,
  Task,
  TaskOptions,
  WebhookServerOptions,
} from "./manager/options.js";

// Controllers.
export type { RetryOptions } from "./queue/backoff.js";
export {
  type AddOptions,
  type WorkItem,
  WorkQueue,
  type WorkQueueOptions,
  type WorkQueueStats,
} from "./queue/work-queue.js";
export type { ControllerBuilder, ControllerStart } from "./reconcile/builder.js";
export {
  annotationsChanged,
  anyOf,
  generationChanged,
  labelsChanged,
  type Predicate,
} from "./reconcile/predicates.js";
export {
  type CacheOptions,
  type ChildOptions,
  type Controller,
  type ControllerOptions,
  type GoneHandler,
  type Mapper,
  type ObjectName,
  type OwnsOptions,
  type ReconcileContext,
  type Reconciler,
  type ReconcileResult,
  type ReconcileTarget,
  type RunContext,
  type SourceOptions,
  TerminalError,
  type WatchesOptions,
} from "./reconcile/types.js";

// Conditions, finalizers and owners.
export {
  type Condition,
  type ConditionStatus,
  type ConditionUpdate,
  findCondition,
  isConditionTrue,
  withCondition,
  withoutCondition,
} from "./objects/conditions.js";
export { ignoreNotFound } from "../runtime/index.js";
export { addFinalizer, hasFinalizer, removeFinalizer } from "./objects/finalizers.js";
export {
  controllerOf,
  controllerReference,
  type Dependent,
  isControlledBy,
  type Owner,
  ownerReference,
  withController,
  withOwner,
} from "./objects/owners.js";

// Retiring a version.
export { type MigrationFailure, StorageMigrationError } from "./migration/failures.js";
export { migrateStorage } from "./migration/migrate-storage.js";
export type { MigrationOptions, MigrationProgress } from "./migration/options.js";

// Webhooks.
export type { AdmissionRequest, UserInfo } from "./webhook/reviews.js";
export type {
  AdmissionContext,
  Admitted,
  ConversionBuilder,
  ConversionContext,
  Converted,
  DeleteContext,
  FieldFault,
  WebhookBuilder,
  WebhookOptions,
  WebhookRegistry,
  WriteContext,
} from "./webhook/types.js";
export { Webhooks, type WebhooksOptions } from "./webhook/webhooks.js";
