import {
  checkOptions,
  type FieldSelector,
  formatFieldSelector,
  formatLabelSelector,
  type LabelSelector,
} from "../../core/index.js";
import type { Query } from "../rest/transport.js";
import { PAGE_PARAMETERS, pick, VERSION_PARAMETERS, WATCH_PARAMETERS } from "./option-names.js";

export interface RequestOptions {
  signal?: AbortSignal | undefined;
  /** Replaces the transport's timeout for this call; 0 is none. */
  timeoutMs?: number | undefined;
  /** Goes ahead of the transport's `rateLimit` and `maxConcurrentRequests`. For the few calls that cannot wait. */
  urgent?: boolean | undefined;
}

export interface GetOptions extends RequestOptions {
  /** Accept any state at least this fresh; `"0"` accepts any. Default: the latest. */
  resourceVersion?: string | undefined;
}

export interface SelectorOptions<Field extends string = string> {
  labelSelector?: LabelSelector | undefined;
  fieldSelector?: FieldSelector<Field> | undefined;
}

export interface ListOptions<Field extends string = string> extends GetOptions, SelectorOptions<Field> {
  resourceVersionMatch?: "Exact" | "NotOlderThan" | undefined;
  /** The most items in one page. Default: no limit for `list`, 500 for `listAll`. */
  limit?: number | undefined;
  /** `metadata.continue` of the page before. */
  continue?: string | undefined;
  /** How long the server may take. */
  timeoutSeconds?: number | undefined;
}

export interface WatchOptions<Field extends string = string> extends RequestOptions, SelectorOptions<Field> {
  /** Report changes after this one. Default: start with an `ADDED` event for each existing object. */
  resourceVersion?: string | undefined;
  /** The server ends the watch after this long. */
  timeoutSeconds?: number | undefined;
}

export interface BookmarkWatchOptions<Field extends string = string> extends WatchOptions<Field> {
  /** Also receive `BOOKMARK` events, which carry only a resourceVersion to resume from. */
  allowWatchBookmarks: boolean;
  /** A streaming list: existing objects come first, and end with a bookmark. */
  sendInitialEvents?: boolean | undefined;
}

/** Runs every check, admission included, and stores nothing. `["All"]` is client-go's spelling of `true`. */
export type DryRun = boolean | "All" | readonly "All"[];

export interface WriteOptions extends RequestOptions {
  dryRun?: DryRun | undefined;
  /** Default: the transport's. */
  fieldManager?: string | undefined;
  /** What the server does about unknown fields: `Ignore` and `Warn` drop them. Default: `Strict`, which refuses. */
  fieldValidation?: "Ignore" | "Warn" | "Strict" | undefined;
}

export interface PatchOptions<Subresource extends string = "status"> extends WriteOptions {
  /** Patch through a subresource. A patch of the object itself cannot change a status that has one. */
  subresource?: Subresource | undefined;
}

export interface ApplyOptions extends WriteOptions {
  /** Take over fields that another manager owns instead of failing with a conflict. Default: false. */
  force?: boolean | undefined;
}

export interface ModifyOptions extends WriteOptions {
  /** How often to get, edit and update before a conflict is thrown. Default: 20. */
  attempts?: number | undefined;
}

export interface DeleteOptions extends RequestOptions {
  dryRun?: DryRun | undefined;
  gracePeriodSeconds?: number | undefined;
  /** Fail with a conflict unless the object still has these. */
  preconditions?: { uid?: string | undefined; resourceVersion?: string | undefined } | undefined;
  /** What happens to the objects that this one owns. Default: `Background`, which deletes them. */
  propagationPolicy?: "Orphan" | "Background" | "Foreground" | undefined;
}

export interface DeleteCollectionOptions<Field extends string = string>
  extends DeleteOptions, SelectorOptions<Field> {}

export function selectorQuery({ labelSelector, fieldSelector }: SelectorOptions): Query {
  return {
    labelSelector: formatLabelSelector(labelSelector),
    fieldSelector: formatFieldSelector(fieldSelector),
  };
}

export function listQuery(options: ListOptions): Query {
  return {
    ...selectorQuery(options),
    ...pick(options, PAGE_PARAMETERS),
    // The token carries the first page's resourceVersion, and the server refuses a second one.
    ...(!options.continue && pick(options, VERSION_PARAMETERS)),
  };
}

export function watchQuery(options: Partial<BookmarkWatchOptions>): Query {
  return {
    watch: true,
    ...selectorQuery(options),
    ...pick(options, WATCH_PARAMETERS),
    resourceVersionMatch: options.sendInitialEvents === undefined ? undefined : "NotOlderThan",
  };
}

export function writeQuery(options: WriteOptions, defaultManager: string | undefined): Query {
  return {
    dryRun: dryRunStages(options.dryRun),
    fieldManager: options.fieldManager ?? defaultManager,
    fieldValidation: options.fieldValidation ?? "Strict",
  };
}

export function deleteBody({
  dryRun,
  gracePeriodSeconds,
  preconditions,
  // Left to the server, a Job's or a ReplicationController's pods would be orphaned.
  propagationPolicy = "Background",
}: DeleteOptions): object {
  checkOptions("preconditions", preconditions ?? {}, ["uid", "resourceVersion"]);
  return {
    apiVersion: "v1",
    kind: "DeleteOptions",
    dryRun: dryRunStages(dryRun),
    gracePeriodSeconds,
    preconditions,
    propagationPolicy,
  };
}

function dryRunStages(dryRun: DryRun | undefined): string[] | undefined {
  return (typeof dryRun === "object" ? dryRun.length > 0 : dryRun) ? ["All"] : undefined;
}
