import {
  type Cached,
  clientFor,
  type Lister,
  objectKey,
  type Transport,
  withoutStringData,
} from "../../runtime/index.js";
import { fieldOf, isEmpty, type KindDescriptor } from "../../core/index.js";
import { type ConditionLike, nextCondition } from "../objects/conditions.js";
import { ignoreNotFound } from "../objects/finalizers.js";
import {
  controllerOf,
  type Dependent,
  isTakenFrom,
  refuseIfTaken,
  withController,
} from "../objects/owners.js";
import { isSecret, type Redactor } from "../redaction.js";
import type { ControllerHost, ControllerSpec } from "./host.js";
import { Finalization } from "./finalization.js";
import { guardedApply } from "./guarded-apply.js";
import { listerOverViews } from "./lister.js";
import {
  type ChildOptions,
  type ObjectName,
  type ReconcileContext,
  type ReconcileResult,
  type RunContext,
  TerminalError,
} from "./types.js";
import type { View } from "./view.js";

type Attempt = Pick<RunContext, "signal" | "log" | "retries">;
type Child = Dependent & { readonly metadata: ObjectName };

/** Finds a key's object, and calls the user's function for the state that it is in. */
export class Dispatch {
  readonly finalization: Finalization | undefined;
  readonly #host: ControllerHost;
  readonly #spec: ControllerSpec;
  readonly #fieldManager: string;
  readonly #primary: View;
  readonly #views: readonly View[];

  constructor(host: ControllerHost, spec: ControllerSpec) {
    const { primary, others, finalizer } = spec;
    this.#host = host;
    this.#spec = spec;
    this.#fieldManager = spec.fieldManager ?? `${host.name}/${spec.name}`;
    this.#primary = host.ownWrites.viewOf(primary.kind, primary.informer);
    const views = others.map(({ kind, informer }) => host.ownWrites.viewOf(kind, informer));
    this.#views = [...new Set([this.#primary, ...views])];
    this.finalization =
      finalizer && new Finalization(host, finalizer.name, this.#primary, this.#fieldManager);
  }

  async run(
    key: string,
    name: ObjectName,
    attempt: Attempt,
    redactor: Redactor,
  ): Promise<ReconcileResult | void> {
    const { reconciler, finalizer, whenGone } = this.#spec;
    const { finalization } = this;
    const lister = ((kind: KindDescriptor) => this.#lister(kind, redactor)) as RunContext["lister"];
    const run = { ...attempt, lister, transport: notingSecrets(this.#host.transport, redactor) };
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
    const { clock, events } = this.#host;
    const { generation: observedGeneration } = object.metadata;
    const apply = async (kind: KindDescriptor, child: Child, options: ChildOptions = {}): Promise<Cached> => {
      if (isSecret(kind)) redactor.noteSecret(child);
      const content = isSecret(kind) ? asStoredSecret(child) : child;
      return redactor.note(await this.#apply(object, kind, content, options, run));
    };
    return {
      ...run,
      apply: apply as ReconcileContext["apply"],
      applyStatus: (status) => this.#applyStatus(object, isCached, status, run),
      condition: (update) =>
        nextCondition(conditionsOf(this.#latest(object) ?? object), { observedGeneration, ...update }, clock),
      event: (type, reason, message) => events.record(object, type, reason, redactor.text(message)),
    };
  }

  async #apply(
    owner: Cached,
    kind: KindDescriptor,
    child: Child,
    { adopt = false }: ChildOptions,
    { signal }: RunContext,
  ): Promise<Cached> {
    const { name } = child.metadata;
    const namespace =
      kind.scope === "Cluster" ? undefined : (child.metadata.namespace ?? owner.metadata.namespace);
    if (kind.scope === "Cluster" ? owner.metadata.namespace : !namespace) {
      const obstacle =
        kind.scope === "Cluster" ? `cannot belong to a namespaced ${owner.kind}` : "needs a namespace";
      throw new TerminalError(`${kind.kind} "${name}" ${obstacle}`);
    }
    const desired = withController({ ...child, metadata: { ...child.metadata, namespace } }, owner);
    const views = this.#viewsOf(kind);
    const cached = views.length > 0 ? listerOverViews(kind, views).getByKey(objectKey(desired)) : undefined;
    const isKnown = cached !== undefined || views.some((view) => view.covers(desired as Cached));
    const { isRefused, live } = await guardedApply({
      client: clientFor(this.#host.transport, kind, namespace),
      desired,
      expected: isKnown ? { live: cached } : undefined,
      mayWrite: (current) => !current || (controllerOf(current) ? !isTakenFrom(current, owner) : adopt),
      fieldManager: this.#fieldManager,
      signal,
    });
    if (!isRefused) return live!;
    refuseIfTaken(live!, owner);
    throw new Error(
      `${kind.kind} "${name}" exists, and ${owner.kind} "${owner.metadata.name}" does not control it; ` +
        "use another name, or take it over with { adopt: true }",
    );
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
      expected: live && { live },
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

  #viewsOf({ apiVersion, kind }: KindDescriptor): View[] {
    return this.#views.filter((view) => view.kind.apiVersion === apiVersion && view.kind.kind === kind);
  }

  #lister(kind: KindDescriptor, redactor: Redactor): Lister {
    const views = this.#viewsOf(kind);
    if (views.length > 0) return listerOverViews(kind, views, (object) => redactor.note(object));
    throw new TerminalError(
      `the controller "${this.#spec.name}" caches no ${kind.kind}; name it in owns or watches`,
    );
  }
}

/** In the form that the server returns, so that an apply which would change nothing is recognised. */
function asStoredSecret(child: Child): Child {
  const secret = withoutStringData({ ...child, apiVersion: "v1", kind: "Secret" });
  return isEmpty(fieldOf(secret, "data")) ? ({ ...secret, data: undefined } as Child) : secret;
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

function conditionsOf(object: object): readonly ConditionLike[] | undefined {
  return (object as { status?: { conditions?: readonly ConditionLike[] } }).status?.conditions;
}
