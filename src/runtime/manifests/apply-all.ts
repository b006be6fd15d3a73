import { systemClock } from "../clock.js";
import type { Discovery } from "../dynamic/discovery.js";
import { dynamicResourceClient } from "../dynamic/resource-client.js";
import type { DiscoveryResult } from "../dynamic/resources.js";
import type { RESTMapper } from "../dynamic/rest-mapper.js";
import type { StoredUnstructured } from "../dynamic/unstructured.js";
import { ignoreNotFound, isConfigError, isNetworkError } from "../rest/errors.js";
import type { Transport } from "../rest/transport.js";
import { withUnprinted } from "../unprinted.js";
import { ApplySet } from "./apply-set.js";
import { waitUntilServed } from "./crd-wait.js";
import { checkedManifests, goesFirst, isCrd, isNamespace, type NamedManifest } from "./documents.js";
import { type Apply, assumingStored } from "./dry-run.js";
import { ApplyError } from "./errors.js";
import { groupKindOf, nameOf, type ObjectName } from "./object-name.js";
import { type ApplyAllOptions, type RunSettings, runSettings } from "./options.js";
import { prune, type PruneResult } from "./prune.js";
import { waitUntilReady } from "./readiness.js";
import { servedAs } from "./served-kinds.js";

/** The objects, in the order of the manifests. */
export type ApplyResult = StoredUnstructured[] & PruneResult;

interface Cluster {
  transport: Transport;
  discovery: Discovery;
  mapper: RESTMapper;
}

interface Entry {
  readonly manifest: NamedManifest;
  applied?: StoredUnstructured | undefined;
  failure?: { error: unknown };
}

export async function applyAll(
  cluster: Cluster,
  documents: Iterable<unknown>,
  options: ApplyAllOptions,
): Promise<ApplyResult> {
  const { transport, discovery } = cluster;
  const settings = runSettings(transport, options);
  const manifests = checkedManifests(documents);
  if (manifests.length === 0 && settings.prune && !settings.prune.allowEmpty) {
    throw new Error(
      "applyAll: the list of manifests is empty; to prune every member of the set, pass prune: { allowEmpty: true }",
    );
  }
  const set = settings.applySet ? await ApplySet.named(settings.applySet, transport, settings) : undefined;
  const applied = await new Run(cluster, manifests, settings, set).applyAll();
  const objects =
    settings.waitMs === undefined || settings.isDryRun
      ? applied
      : await waitUntilReady(cluster, applied, settings);
  let result: PruneResult = { pruned: [], kept: [] };
  if (set && settings.prune) {
    const discovered = await discovery.discover(settings.requestOptions);
    result = await prune({ transport, discovered, set, applied: objects, settings });
  }
  return withUnprinted(withUnprinted(objects, "pruned", result.pruned), "kept", result.kept);
}

/** The applies of one call. Like kubectl, it carries on past a manifest that the server refuses. */
class Run {
  readonly #cluster: Cluster;
  readonly #entries: readonly Entry[];
  readonly #settings: RunSettings;
  readonly #set: ApplySet | undefined;
  /** Set once the server is out of reach. The remaining manifests then fail with it, and without a wait each. */
  #outage: Entry["failure"];
  readonly #send: Apply = async (manifest, namespace) => {
    const { transport, mapper } = this.#cluster;
    const { applyOptions } = this.#settings;
    const resource = await mapper.resourceFor(manifest, applyOptions);
    return dynamicResourceClient(transport, resource, namespace).apply(manifest, applyOptions);
  };

  constructor(
    cluster: Cluster,
    manifests: NamedManifest[],
    settings: RunSettings,
    set: ApplySet | undefined,
  ) {
    this.#cluster = cluster;
    this.#entries = manifests.map((manifest) => ({ manifest }));
    this.#settings = settings;
    this.#set = set;
  }

  async applyAll(): Promise<StoredUnstructured[]> {
    const entries = this.#entries;
    const names = this.#set && (await this.#join(this.#set));
    for (const entry of entries) if (goesFirst(entry.manifest)) await this.#apply(entry);
    const { isDryRun } = this.#settings;
    if (!isDryRun) await this.#awaitCrds(entries.filter(({ manifest }) => isCrd(manifest)));
    const send = isDryRun ? assumingStored(this.#applied(), this.#send) : this.#send;
    for (const entry of entries) if (!goesFirst(entry.manifest)) await this.#apply(entry, send);

    const objects = this.#applied();
    const failures = entries.flatMap(({ manifest, failure }) => (failure ? [{ manifest, ...failure }] : []));
    if (failures.length > 0) {
      // The failures say more than an error of this would.
      if (names && !this.#outage) await this.#set?.afterApplying(names).catch(() => {});
      throw new ApplyError(failures, objects);
    }
    await this.#set?.afterApplying(objects.map(nameOf));
    return objects;
  }

  #applied(): StoredUnstructured[] {
    return this.#entries.flatMap(({ applied, failure }) => (applied && !failure ? [applied] : []));
  }

  /** Writes nothing unless every object may join the set. Then it records their names, and returns them. */
  async #join(set: ApplySet): Promise<ObjectName[]> {
    const { namespace, requestOptions } = this.#settings;
    const parent = await set.readParent();
    const discovered = await this.#cluster.discovery.discover(requestOptions);
    const checks = await Promise.all(this.#entries.map((entry) => this.#check(entry, set, discovered)));
    if (this.#outage) throw this.#outage.error;
    const objections = checks.flatMap((check) => check?.objection ?? []);
    if (objections.length > 0) throw new Error(`nothing was applied:\n  ${objections.join("\n  ")}`);

    const home = this.#entries.find(
      ({ manifest }) => isNamespace(manifest) && manifest.metadata.name === namespace,
    );
    if (home && parent === undefined) {
      await this.#apply(home);
      if (home.failure) throw new ApplyError([{ manifest: home.manifest, ...home.failure }], []);
    }
    const names = checks.flatMap((check) => check?.name ?? []);
    await set.begin(names);
    return names;
  }

  /** An object that cannot be read may be another set's, so its entry fails. */
  #check(
    entry: Entry,
    set: ApplySet,
    discovered: DiscoveryResult,
  ): Promise<{ name: ObjectName; objection: string | undefined } | undefined> {
    return this.#attempt(entry, async () => {
      const { manifest } = entry;
      const { apiVersion, kind, metadata } = manifest;
      const resource = servedAs(groupKindOf(manifest), discovered);
      const namespace = resource?.namespaced === false ? undefined : this.#namespaceOf(manifest);
      const client = resource && dynamicResourceClient(this.#cluster.transport, resource, namespace);
      const live = await client?.get(metadata.name, this.#settings.requestOptions).catch(ignoreNotFound);
      const name = { apiVersion, kind, namespace, name: metadata.name };
      return { name, objection: set.objectionTo(name, manifest) ?? set.objectionTo(name, live) };
    });
  }

  async #apply(entry: Entry, send: Apply = this.#send): Promise<void> {
    if (entry.applied || entry.failure) return;
    const { manifest } = entry;
    const labels = this.#set && { labels: { ...manifest.metadata.labels, ...this.#set.label } };
    const body = { ...manifest, metadata: { ...manifest.metadata, ...labels } };
    entry.applied = await this.#attempt(entry, () => send(body, this.#namespaceOf(manifest)));
    if (entry.applied) this.#settings.report("applied", entry.applied);
  }

  async #awaitCrds(entries: readonly Entry[]): Promise<void> {
    const { requestOptions, crdTimeoutMs } = this.#settings;
    if (entries.length === 0) return;
    // A CRD may have been made anew with another scope or plural.
    this.#cluster.mapper.reset();
    const limits = { deadline: systemClock.now() + crdTimeoutMs, signal: requestOptions.signal };
    for (const entry of entries) {
      const { applied } = entry;
      if (applied) await this.#attempt(entry, () => waitUntilServed(this.#cluster, applied, limits));
    }
  }

  #namespaceOf({ metadata }: NamedManifest): string {
    return metadata.namespace || this.#settings.namespace;
  }

  async #attempt<Result>(entry: Entry, work: () => Promise<Result>): Promise<Result | undefined> {
    try {
      if (this.#outage) throw this.#outage.error;
      return await work();
    } catch (error) {
      this.#settings.requestOptions.signal?.throwIfAborted();
      entry.failure = { error };
      if (isNetworkError(error) || isConfigError(error)) this.#outage = entry.failure;
      return undefined;
    }
  }
}
