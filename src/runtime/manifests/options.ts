import { checkOptions, DNS_SUBDOMAIN } from "../../core/index.js";
import { atLeast } from "../cache/settings.js";
import { APPLY_OPTIONS } from "../client/option-names.js";
import { type ApplyOptions, type RequestOptions, writeQuery } from "../client/options.js";
import type { StoredUnstructured } from "../dynamic/unstructured.js";
import type { Transport } from "../rest/transport.js";
import { withUnprinted } from "../unprinted.js";
import { nameOf, type ObjectName } from "./object-name.js";

const DEFAULT_CRD_TIMEOUT_MS = 60_000;
const DEFAULT_WAIT_MS = 300_000;

export interface ApplyAllOptions extends ApplyOptions {
  /** For namespaced manifests that name none, and for the parent of `applySet`. Default: the transport's. */
  namespace?: string | undefined;
  /** How long the CRDs among the manifests may take to be served. Default: 60,000. */
  crdTimeoutMs?: number | undefined;
  /** Waits until `statusOf` calls every object `Current`. The timeout is 300,000 by default, and 0 is none. */
  wait?: boolean | { timeoutMs?: number | undefined } | undefined;
  /** Makes the objects members of the ApplySet whose parent is the Secret of this name. */
  applySet?: string | undefined;
  /** Deletes the members of `applySet` that are not among the manifests. An object counts as true. */
  prune?: boolean | PruneOptions | undefined;
  /** Hears of each object as it is applied, is first ready, or is pruned. If it throws, the run ends. */
  onProgress?: ((progress: ApplyProgress) => void) | undefined;
}

/** What pruning refuses by default. */
export interface PruneOptions {
  /** An empty list of manifests prunes every member. */
  allowEmpty?: boolean | undefined;
  /** Prunes namespaces, and so everything in them. */
  namespaces?: boolean | undefined;
  /** Prunes CRDs, and so every object of their kinds. */
  crds?: boolean | undefined;
}

export interface ApplyProgress extends ObjectName {
  readonly type: "applied" | "ready" | "pruned";
  /** Left out when the event is printed or serialised, since it may be a Secret. */
  readonly object: StoredUnstructured;
}

/** The options, checked and with the defaults filled in. */
export interface RunSettings {
  readonly namespace: string;
  readonly fieldManager: string;
  readonly isDryRun: boolean;
  readonly crdTimeoutMs: number;
  /** Undefined for no wait. */
  readonly waitMs: number | undefined;
  readonly applySet: string | undefined;
  readonly prune: PruneOptions | undefined;
  readonly applyOptions: ApplyOptions;
  readonly requestOptions: RequestOptions;
  report(type: ApplyProgress["type"], object: StoredUnstructured): void;
}

export function runSettings(transport: Transport, options: ApplyAllOptions): RunSettings {
  const own = ["namespace", "crdTimeoutMs", "wait", "applySet", "prune", "onProgress"];
  checkOptions("applyAll", options, [...own, ...APPLY_OPTIONS]);
  const { namespace, crdTimeoutMs, wait, applySet, prune, onProgress, ...applyOptions } = options;
  const { fieldManager = transport.fieldManager, signal, timeoutMs, urgent } = applyOptions;
  if (!fieldManager)
    throw new TypeError("applyAll needs a fieldManager; give one to connect() or to this call");
  if (applySet !== undefined && !(typeof applySet === "string" && DNS_SUBDOMAIN.test(applySet)))
    throw new TypeError(`applyAll: applySet must be a name for a Secret, not ${JSON.stringify(applySet)}`);
  if (onProgress !== undefined && typeof onProgress !== "function")
    throw new TypeError("applyAll: onProgress must be a function");
  const waiting = switchedOn("wait", wait, ["timeoutMs"]);
  const pruning = switchedOn("prune", prune, ["allowEmpty", "namespaces", "crds"]);
  if (pruning && applySet === undefined)
    throw new TypeError("applyAll: prune needs applySet, which names the set whose members may be deleted");
  for (const [key, value = false] of Object.entries(pruning ?? {})) {
    if (typeof value !== "boolean") throw new TypeError(`applyAll: prune.${key} must be true or false`);
  }
  return {
    namespace: namespace || transport.namespace,
    fieldManager,
    isDryRun: Boolean(writeQuery(options, undefined).dryRun),
    crdTimeoutMs: crdTimeoutMs ?? DEFAULT_CRD_TIMEOUT_MS,
    waitMs: waiting && atLeast(0, "wait.timeoutMs", waiting.timeoutMs ?? DEFAULT_WAIT_MS),
    applySet,
    prune: pruning,
    applyOptions,
    requestOptions: { signal, timeoutMs, urgent },
    report: (type, object) => onProgress?.(withUnprinted({ type, ...nameOf(object) }, "object", object)),
  };
}

/** Reads an option that is a boolean or has options of its own. */
function switchedOn<Options extends object>(
  name: string,
  value: boolean | Options | undefined,
  keys: readonly string[],
): Partial<Options> | undefined {
  if (value === undefined || value === false) return undefined;
  if (value === true) return {};
  checkOptions(`applyAll's ${name}`, value, keys);
  return value;
}
