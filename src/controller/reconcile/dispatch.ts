import { type Cached, clientFor, ignoreNotFound, objectKey, type Transport } from "../../runtime/index.js";
import { fieldOf, type KindDescriptor } from "../../core/index.js";
import { type ConditionLike, nextCondition } from "../objects/conditions.js";
import { isSecret, type Redactor } from "../redaction.js";
import { Caches } from "./caches.js";
import { type Child, Children } from "./children.js";
import type { ControllerHost, ControllerSpec } from "./host.js";
import { Finalization } from "./finalization.js";
import { guardedApply } from "./guarded-apply.js";
import {
  type CacheOptions,
  type ChildOptions,
  type ObjectName,
  type ReconcileContext,
  type ReconcileResult,
  type RunContext,
  TerminalError,
} from "./types.js";
import type { View } from "./view.js";

type Attempt = Pick<RunContext, "signal" | "log" | "retries">;

/** Finds a key's object, and calls the user's function for the state that it is in. */
export class Dispatch {
  readonly finalization: Finalization | undefined;
  readonly #host: ControllerHost;
  readonly #spec: ControllerSpec;
  readonly #fieldManager: string;
  readonly #primary: View;
  readonly #caches: Caches;

  constructor(host: ControllerHost, spec: ControllerSpec) {
    const { finalizer } = spec;
    this.#host = host;
    this.#spec = spec;
    this.#fieldManager = spec.fieldManager ?? `${host.name}/${spec.name}`;
    this.#caches = new Caches(host, spec);
    this.#primary = this.#caches.primary;
    const controller = host.lease && spec.leaderOnly !== false ? `${host.lease}/${spec.name}` : undefined;
    this.finalization =
      finalizer &&
      new Finalization(host, finalizer.name, this.#primary, { fieldManager: this.#fieldManager, controller });
  }

  async run(
    key: string,
    name: ObjectName,
    attempt: Attempt,
    redactor: Redactor,
  ): Promise<ReconcileResult | void> {
    const { reconciler, finalizer, whenGone } = this.#spec;
    const { finalization } = this;
    const caches = this.#caches;
    const lister = (kind: KindDescriptor, options: CacheOptions = {}): unknown =>
      caches.lister(kind, options, redactor);
    const run: RunContext = {
      ...attempt,
      lister: lister as RunContext["lister"],
      isInstalled: (kind, options = {}) => caches.isInstalled(kind, options),
      hasSynced: (kind, options = {}) => caches.hasSynced(kind, options),
      transport: notingSecrets(this.#host.transport, redactor),
    };
    const cached = this.#primary.get(key);
    const object = redactor.note(cached ?? (await finalization?.findUnselected(key, run)));
    if (object === undefined) return whenGone?.(name, run);
    const contextFor = (current: Cached): ReconcileContext =>
      this.#contextFor(current, cached !== undefined, run, redactor);
    if (finalization === undefined) return reconciler(object, contextFor(object));

    if (!object.metadata.deletionTimestamp) {
      const held = redactor.note(await finalization.hold(object, run));
      return held && reconciler(held, contextFor(held));
    }
    if (!finalization.isAwaitedBy(object)) return undefined;
    const result = await finalizer!.cleanUp(object, contextFor(object));
    if (result?.requeueAfterMs !== undefined) return result;
    await finalization.release(object, run);
    // No cache will report the end of an object that it does not hold.
    return cached === undefined ? whenGone?.(name, run) : undefined;
  }

  #contextFor(object: Cached, isCached: boolean, run: RunContext, redactor: Redactor): ReconcileContext {
    const { clock, events, transport } = this.#host;
    const { generation: observedGeneration } = object.metadata;
    const { apiVersion, kind: ownerKind } = this.#primary.kind;
    // An object from a metadata-only cache does not name its kind.
    const owner = { apiVersion, kind: ownerKind, metadata: object.metadata };
    const host = { transport, caches: this.#caches, fieldManager: this.#fieldManager };
    const children = new Children(host, owner, run.signal);
    const apply = async (kind: KindDescriptor, child: Child, options: ChildOptions = {}): Promise<Cached> => {
      if (isSecret(kind)) redactor.noteSecret(child);
      return redactor.note(await children.apply(kind, child, options));
    };
    return {
      ...run,
      apply: apply as ReconcileContext["apply"],
      controls: (other) => children.controls(other),
      applyStatus: (status) => this.#applyStatus(object, isCached, status, run),
      condition: (update) =>
        nextCondition(this.#conditionsOf(object), { observedGeneration, ...update }, clock),
      event: (type, reason, message) => events.record(owner, type, reason, redactor.text(message)),
    };
  }

  async #applyStatus(
    object: Cached,
    isCached: boolean,
    status: unknown,
    { signal }: RunContext,
  ): Promise<void> {
    const { kind } = this.#spec.primary;
    if (!kind.subresources.status) throw new TerminalError(`${kind.kind} has no status subresource`);
    const { name, namespace, uid } = object.metadata;
    const live = this.#latest(object);
    if (isCached && live === undefined) return;
    const desired = { metadata: { name }, status };
    await guardedApply({
      client: clientFor(this.#host.transport, kind, namespace),
      desired,
      expected: live && !this.#primary.isMetadataOnly ? { live } : undefined,
      // The status subresource of a custom resource does not check the uid itself.
      mayWrite: (current) => current?.metadata.uid === uid,
      fieldManager: this.#fieldManager,
      subresource: "status",
      signal,
    }).catch(ignoreNotFound);
  }

  #latest(object: Cached): Cached | undefined {
    const latest = this.#primary.get(objectKey(object));
    return latest?.metadata.uid === object.metadata.uid ? latest : undefined;
  }

  #conditionsOf(object: Cached): readonly ConditionLike[] | undefined {
    if (this.#primary.isMetadataOnly)
      throw new TerminalError(
        "condition needs the object's status, which for does not cache with metadataOnly",
      );
    const { status } = (this.#latest(object) ?? object) as {
      status?: { conditions?: readonly ConditionLike[] };
    };
    return status?.conditions;
  }
}

function notingSecrets(transport: Transport, redactor: Redactor): Transport {
  const request: Transport["request"] = async (sent) => {
    if (sent.operation?.group !== "" || sent.operation.resource !== "secrets") return transport.request(sent);
    redactor.noteSecret(sent.body);
    const response = await transport.request(sent);
    const items = fieldOf(response.body, "items");
    for (const secret of Array.isArray(items) ? items : [response.body]) redactor.noteSecret(secret);
    return response;
  };
  return { ...transport, request };
}
