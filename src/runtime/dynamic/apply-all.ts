import { APPLY_OPTIONS } from "../client/option-names.js";
import { writeQuery, type ApplyOptions } from "../client/options.js";
import { systemClock } from "../clock.js";
import { checkOptions } from "../../core/index.js";
import { brand, hasBrand, isApiError, isConfigError, isNetworkError, messageOf } from "../rest/errors.js";
import type { Transport } from "../rest/transport.js";
import { withUnprinted } from "../unprinted.js";
import { waitUntilServed } from "./crd-wait.js";
import { checkedManifests, goesFirst, isCrd, type NamedManifest } from "./manifests.js";
import { dynamicResourceClient } from "./resource-client.js";
import type { RESTMapper } from "./rest-mapper.js";
import type { StoredUnstructured, Unstructured } from "./unstructured.js";

const DEFAULT_CRD_TIMEOUT_MS = 60_000;

export interface ApplyAllOptions extends ApplyOptions {
  /** For namespaced manifests that name none. Default: the transport's. */
  namespace?: string | undefined;
  /** How long the CRDs among the manifests may take to be served. Default: 60,000. */
  crdTimeoutMs?: number | undefined;
}

export interface ApplyFailure {
  /** Left out when the failure is printed or serialised, since it may be a Secret. */
  readonly manifest: Unstructured;
  readonly error: unknown;
}

/** Some manifests were not applied. Nothing is rolled back. */
export class ApplyError extends Error {
  /** Both lists are in the order of the manifests. */
  readonly failures: readonly ApplyFailure[];
  /** Left out when the error is printed or serialised, since it may hold Secrets. */
  declare readonly applied: readonly StoredUnstructured[];

  constructor(failures: readonly ApplyFailure[], applied: readonly StoredUnstructured[]) {
    const lines = failures.map(({ manifest: { kind, metadata }, error }) => {
      const subject =
        isApiError(error) && error.operation ? "" : `${kind} ${JSON.stringify(metadata.name)}: `;
      return `\n  ${subject}${messageOf(error)}`;
    });
    const count = `${failures.length} of ${failures.length + applied.length}`;
    super(`${count} manifests failed:${lines.join("")}`, { cause: failures[0]?.error });
    this.failures = failures.map(({ manifest, error }) => withUnprinted({ error }, "manifest", manifest));
    withUnprinted(this, "applied", applied);
    brand(this, "ApplyError");
  }
}

/** `applyAll` could not apply every manifest. */
export function isApplyError(error: unknown): error is ApplyError {
  return hasBrand(error, "ApplyError");
}

interface Cluster {
  transport: Transport;
  mapper: RESTMapper;
}

interface Entry {
  manifest: NamedManifest;
  applied?: StoredUnstructured;
  failure?: { error: unknown };
}

export async function applyAll(
  cluster: Cluster,
  documents: Iterable<unknown>,
  options: ApplyAllOptions,
): Promise<StoredUnstructured[]> {
  checkOptions("applyAll", options, ["namespace", "crdTimeoutMs", ...APPLY_OPTIONS]);
  const entries: Entry[] = checkedManifests(documents).map((manifest) => ({ manifest }));
  if (!(options.fieldManager ?? cluster.transport.fieldManager)) {
    throw new TypeError("applyAll needs a fieldManager; give one to connect() or to this call");
  }
  const run = new Run(cluster, options);
  for (const entry of entries) if (goesFirst(entry.manifest)) await run.apply(entry);
  await run.awaitCrds(entries.filter(({ manifest }) => isCrd(manifest)));
  for (const entry of entries) if (!goesFirst(entry.manifest)) await run.apply(entry);

  const applied = entries.flatMap((entry) => (entry.applied && !entry.failure ? [entry.applied] : []));
  const failures = entries.flatMap(({ manifest, failure }) => (failure ? [{ manifest, ...failure }] : []));
  if (failures.length > 0) throw new ApplyError(failures, applied);
  return applied;
}

/** One call of `applyAll`. Like kubectl, it carries on past a manifest that the server refuses. */
class Run {
  readonly #cluster: Cluster;
  readonly #options: ApplyAllOptions;
  /** Set once the server is out of reach. The remaining manifests then fail with it, and without a wait each. */
  #outage: Entry["failure"];

  constructor(cluster: Cluster, options: ApplyAllOptions) {
    this.#cluster = cluster;
    this.#options = options;
  }

  apply(entry: Entry): Promise<void> {
    return this.#attempt(entry, async () => {
      const { transport, mapper } = this.#cluster;
      const { namespace: fallback, crdTimeoutMs: _crdTimeoutMs, ...options } = this.#options;
      const resource = await mapper.resourceFor(entry.manifest, options);
      const namespace = entry.manifest.metadata.namespace || fallback || transport.namespace;
      const client = dynamicResourceClient(transport, resource, namespace);
      entry.applied = await client.apply(entry.manifest, options);
    });
  }

  async awaitCrds(entries: readonly Entry[]): Promise<void> {
    const { signal, crdTimeoutMs = DEFAULT_CRD_TIMEOUT_MS } = this.#options;
    if (entries.length === 0 || writeQuery(this.#options, undefined).dryRun) return;
    // A CRD may have been made anew with another scope or plural.
    this.#cluster.mapper.reset();
    const deadline = systemClock.now() + crdTimeoutMs;
    for (const entry of entries) {
      const { applied } = entry;
      if (applied)
        await this.#attempt(entry, () => waitUntilServed(this.#cluster, applied, { deadline, signal }));
    }
  }

  async #attempt(entry: Entry, work: () => Promise<void>): Promise<void> {
    try {
      if (this.#outage) throw this.#outage.error;
      await work();
    } catch (error) {
      this.#options.signal?.throwIfAborted();
      entry.failure = { error };
      if (isNetworkError(error) || isConfigError(error)) this.#outage = entry.failure;
    }
  }
}
