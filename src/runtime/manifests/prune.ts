import { dynamicResourceClient, type DynamicResourceClient } from "../dynamic/resource-client.js";
import type { DiscoveryResult } from "../dynamic/resources.js";
import { isNoMatch } from "../dynamic/rest-mapper.js";
import type { StoredUnstructured } from "../dynamic/unstructured.js";
import { ignoreNotFound, isApiError, isConflict, isNotFound } from "../rest/errors.js";
import type { Transport } from "../rest/transport.js";
import type { ApplySet, Contents } from "./apply-set.js";
import { isCrd, isNamespace } from "./documents.js";
import { PruneError } from "./errors.js";
import { describeName, groupKindOf, nameOf, type ObjectName } from "./object-name.js";
import type { RunSettings } from "./options.js";
import { servedAs } from "./served-kinds.js";
import { textAt } from "./status-fields.js";

const DELETE_ATTEMPTS = 5;
const OVERLAPPED = "a run with other manifests has used this ApplySet meanwhile; apply again to prune";

interface Labelled {
  readonly client: DynamicResourceClient;
  readonly object: StoredUnstructured;
}

export interface PruneJob {
  readonly transport: Transport;
  readonly discovered: DiscoveryResult;
  readonly set: ApplySet;
  readonly applied: readonly StoredUnstructured[];
  readonly settings: RunSettings;
}

export interface PruneResult {
  /** What `prune` deleted or, in a dry run, would delete. */
  readonly pruned: readonly ObjectName[];
  /** What has left the manifests, and was not safe to delete. A later run considers it again. */
  readonly kept: readonly (ObjectName & { readonly reason: string })[];
}

/** Deletes the members of the set that were not applied. */
export function prune(job: PruneJob): Promise<PruneResult> {
  return new Pruning(job).run();
}

class Pruning {
  readonly #job: PruneJob;
  readonly #pruned: ObjectName[] = [];
  readonly #kept: PruneResult["kept"][number][] = [];
  readonly #errors: unknown[] = [];
  /** An applied object for each thing that would take it along, by the keys of `dependenciesOf`. */
  readonly #dependents = new Map<string, StoredUnstructured>();

  constructor(job: PruneJob) {
    this.#job = job;
    for (const object of job.applied)
      for (const key of dependenciesOf(object)) this.#dependents.set(key, object);
  }

  async run(): Promise<PruneResult> {
    const { set, settings, applied } = this.#job;
    const result = { pruned: this.#pruned, kept: this.#kept };
    const parent = await set.readParent();
    if (parent === undefined && applied.length === 0) return result;
    const contents = set.contentsOf(parent);
    for (const member of this.#leftOver(await this.#listLabelled(contents), contents)) {
      const { object } = member;
      const reason = this.#reasonToKeep(object, contents);
      if (reason) this.#kept.push({ ...nameOf(object), reason });
      else if (settings.isDryRun || (await this.#attempt(() => this.#delete(member, contents)))) {
        this.#pruned.push(nameOf(object));
        settings.report("pruned", object);
      }
    }
    if (this.#errors.length > 0) throw new PruneError(this.#errors, this.#pruned);
    if (settings.isDryRun) return result;
    if (parent === undefined || !set.isLatestRun(parent))
      throw new PruneError([new Error(OVERLAPPED)], this.#pruned);
    await set.narrow(parent, this.#kept);
    return result;
  }

  /** By uid, since two API groups may serve one object. */
  async #listLabelled({ kinds, namespaces }: Contents): Promise<Map<string, Labelled>> {
    const { transport, discovered, set, settings } = this.#job;
    const labelled = new Map<string, Labelled>();
    const list = async (client: DynamicResourceClient): Promise<void> => {
      for await (const object of client.listAll({ ...settings.requestOptions, labelSelector: set.label }))
        labelled.set(object.metadata.uid, { client, object });
    };
    for (const kind of kinds) {
      const resource = await this.#attempt(async () => servedAs(kind, discovered));
      if (!resource?.verbs.includes("list")) continue;
      for (const namespace of resource.namespaced ? namespaces : [undefined])
        await this.#attempt(() => list(dynamicResourceClient(transport, resource, namespace)));
    }
    return labelled;
  }

  /** In the order of deletion: what holds other objects comes after them, and the parent's namespace last. */
  #leftOver(labelled: ReadonlyMap<string, Labelled>, contents: Contents): Labelled[] {
    const { set, applied } = this.#job;
    const uids = new Set(applied.map(({ metadata }) => metadata.uid));
    const names = new Set(applied.map((object) => describeName(nameOf(object))));
    const isLeftOver = ({ object }: Labelled): boolean =>
      !uids.has(object.metadata.uid) &&
      !names.has(describeName(nameOf(object))) &&
      !object.metadata.deletionTimestamp &&
      // What a member owns goes with that member.
      !object.metadata.ownerReferences?.some(({ uid }) => labelled.has(uid)) &&
      set.membershipOf(object, contents) !== "none";
    const rankOf = ({ object }: Labelled): number =>
      Number(isCrd(object)) + 2 * Number(isNamespace(object)) + Number(this.#holdsParent(object));
    return [...labelled.values()].filter(isLeftOver).sort((first, second) => rankOf(first) - rankOf(second));
  }

  #reasonToKeep(object: StoredUnstructured, contents: Contents): string | undefined {
    const { set, applied, settings } = this.#job;
    if (set.membershipOf(object, contents) === "doubtful")
      return "something else gave it the set's label, so it may be a copy; delete it, or remove the label";
    const needed = this.#dependents.get(object.metadata.uid) ?? this.#dependents.get(providedBy(object));
    if (needed) return `${describeName(nameOf(needed))} is among the manifests, and would go with it`;
    if (this.#holdsParent(object) && applied.length + this.#kept.length + this.#errors.length > 0)
      return "it holds the parent of the ApplySet, which still has members";
    if (isNamespace(object) && !settings.prune?.namespaces)
      return "to delete it and everything in it, pass prune: { namespaces: true }";
    if (isCrd(object) && !settings.prune?.crds)
      return "to delete it and every object of its kind, pass prune: { crds: true }";
    return undefined;
  }

  #holdsParent(object: StoredUnstructured): boolean {
    return isNamespace(object) && object.metadata.name === this.#job.set.parentName.namespace;
  }

  /** Deletes only the very state that was seen to be a member. False if the object has gone or left the set. */
  async #delete({ client, object }: Labelled, contents: Contents): Promise<boolean> {
    const { set, settings } = this.#job;
    const { name, uid } = object.metadata;
    let { resourceVersion } = object.metadata;
    for (let attempt = 1; ; attempt++) {
      if (!set.isLatestRun(await set.readParent())) throw new Error(OVERLAPPED);
      try {
        await client.delete(name, { ...settings.requestOptions, preconditions: { uid, resourceVersion } });
        return true;
      } catch (error) {
        if (!isConflict(error) || attempt === DELETE_ATTEMPTS) throw error;
      }
      const now = await client.get(name, settings.requestOptions).catch(ignoreNotFound);
      if (now?.metadata.uid !== uid || set.membershipOf(now, contents) !== "member") return false;
      resourceVersion = now.metadata.resourceVersion;
    }
  }

  /** Carries on past what the server refuses, and stops at any other error. */
  async #attempt<Result>(work: () => Promise<Result>): Promise<Result | undefined> {
    try {
      return await work();
    } catch (error) {
      this.#job.settings.requestOptions.signal?.throwIfAborted();
      if (isNotFound(error)) return undefined;
      this.#errors.push(error);
      if (isApiError(error) || isNoMatch(error)) return undefined;
      throw new PruneError(this.#errors, this.#pruned);
    }
  }
}

/** What the object would be deleted with: its owners, by uid, its namespace and its kind. */
function dependenciesOf(object: StoredUnstructured): string[] {
  const { namespace = "", ownerReferences = [] } = object.metadata;
  return [...ownerReferences.map(({ uid }) => uid), `namespace ${namespace}`, `kind ${groupKindOf(object)}`];
}

/** A namespace or a CRD, as `dependenciesOf` spells it. Empty for any other object. */
function providedBy(object: StoredUnstructured): string {
  if (isNamespace(object)) return `namespace ${object.metadata.name}`;
  return isCrd(object) ? `kind ${textAt(object, "spec.names.kind")}.${textAt(object, "spec.group")}` : "";
}
