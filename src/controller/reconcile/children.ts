import { checkOptions, fieldOf, isEmpty, isEqual, type KindDescriptor } from "../../core/index.js";
import { type Cached, clientFor, objectKey, type Transport, withoutStringData } from "../../runtime/index.js";
import {
  APPLIED_FOR,
  type AppliedFor,
  appliedFor,
  isAppliedFor,
  withAppliedFor,
} from "../objects/applied-for.js";
import {
  controllerOf,
  type Dependent,
  isControlledBy,
  isSameKind,
  isTakenFrom,
  type Owner,
  withController,
} from "../objects/owners.js";
import { isSecret } from "../redaction.js";
import type { Caches } from "./caches.js";
import { guardedApply } from "./guarded-apply.js";
import { explainFailedApply } from "./missing-kind.js";
import { type ChildOptions, type ObjectName, TerminalError } from "./types.js";

export type Child = Dependent & { readonly metadata: ObjectName };

interface Host {
  readonly transport: Transport;
  readonly caches: Caches;
  readonly fieldManager: string;
}

/** What one reconcile applies for its object, and what it must leave alone. */
export class Children {
  readonly #host: Host;
  readonly #owner: Owner;
  readonly #signal: AbortSignal;

  constructor(host: Host, owner: Owner, signal: AbortSignal) {
    this.#host = host;
    this.#owner = owner;
    this.#signal = signal;
  }

  controls(object: Dependent): boolean {
    return controllerOf(object) ? isControlledBy(object, this.#owner) : this.#isAppliedForOwner(object);
  }

  async apply(kind: KindDescriptor, child: Child, options: ChildOptions): Promise<Cached> {
    checkOptions(`apply of ${kind.kind}`, options, ["adopt", "owner"]);
    const { adopt = false, owner: isOwned = true } = options;
    const { transport, caches, fieldManager } = this.#host;
    const desired = this.#desired(kind, child, isOwned);
    const client = clientFor(transport, kind, desired.metadata.namespace);
    const wanted = controllerOf(desired);
    let abandoned: AppliedFor | undefined;
    const mayWrite = (live: Cached | undefined): boolean => {
      if (live === undefined) return true;
      const controller = controllerOf(live);
      // Two controllers of one object may share a child, but neither may take it from that object for the other.
      if (this.#namesOwner(live)) return isOwned || adopt || this.#hasApplied(live);
      if (controller && controller.uid !== wanted?.uid) return false;
      const other = appliedFor(live);
      if (other === undefined) return adopt;
      return this.#isAppliedForOwner(live) || isEqual(other, abandoned);
    };
    const expected = caches.expected(kind, desired as Cached);
    const send = (): ReturnType<typeof guardedApply> =>
      guardedApply({ client, desired, expected, mayWrite, fieldManager, signal: this.#signal }).catch(
        (error: unknown) => Promise.reject(explainFailedApply(caches.optionalOf(kind), error)),
      );
    let { isRefused, live } = await send();
    if (isRefused && adopt && (await this.#isGone(appliedFor(live!)))) {
      abandoned = appliedFor(live!);
      ({ isRefused, live } = await send());
    }
    if (isRefused) throw new Error(this.#refusal(kind, live!));
    const left = controllerOf(live!);
    if (left === undefined || wanted !== undefined) return live!;
    // Another field manager holds the reference too, and with it the object would still go with its owner.
    const { name, resourceVersion, ownerReferences } = live!.metadata;
    const metadata = { resourceVersion, ownerReferences: ownerReferences!.filter((other) => other !== left) };
    return client.patch(name, { merge: { metadata } }, { fieldManager, signal: this.#signal });
  }

  #desired(kind: KindDescriptor, child: Child, isOwned: boolean): Child {
    const owner = this.#owner;
    const { namespace: home } = owner.metadata;
    const namespace = kind.scope === "Cluster" ? undefined : child.metadata.namespace || home;
    const subject = `${kind.kind} "${child.metadata.name}"`;
    if (kind.scope !== "Cluster" && !namespace) throw new TerminalError(`${subject} needs a namespace`);
    const placed = {
      ...(isSecret(kind) ? asStoredSecret(child) : child),
      metadata: { ...child.metadata, namespace },
    };
    if (!isOwned) return withAppliedFor(placed, owner, this.#host.fieldManager);
    if (!home || namespace === home) return withController(placed, owner);
    throw new TerminalError(
      `${subject} is ${namespace ? `in the namespace "${namespace}"` : "cluster-scoped"}, so a ${owner.kind} in ` +
        `"${home}" cannot own it; apply it with { owner: false }`,
    );
  }

  /** Whether its controller is the owner, or an earlier one of that name. A reference means its object's namespace. */
  #namesOwner(live: Cached): boolean {
    const { namespace } = this.#owner.metadata;
    if (namespace && live.metadata.namespace !== namespace) return false;
    return controllerOf(live) !== undefined && !isTakenFrom(live, this.#owner);
  }

  #isAppliedForOwner(object: Dependent): boolean {
    return isAppliedFor(object, this.#owner, this.#host.fieldManager);
  }

  #hasApplied(live: Cached): boolean {
    const { managedFields = [] } = live.metadata;
    return (
      managedFields.some(({ manager }) => manager === this.#host.fieldManager) ||
      this.#isAppliedForOwner(live)
    );
  }

  /** Asks the server, since a selector or a shard may hide it from the cache. Only the reconciled kind is known. */
  async #isGone(other: AppliedFor | undefined): Promise<boolean> {
    const { kind } = this.#host.caches.primary;
    if (other === undefined || !isSameKind(other, kind)) return false;
    const options = { fieldSelector: { "metadata.name": other.name }, signal: this.#signal };
    return (await clientFor(this.#host.transport, kind, other.namespace).list(options)).items.length === 0;
  }

  #refusal({ kind }: KindDescriptor, live: Cached): string {
    const subject = `${kind} "${live.metadata.name}"`;
    const [controller, other] = [controllerOf(live), appliedFor(live)];
    if (this.#namesOwner(live))
      return `${subject} was not applied by this controller; free it from its owner with { adopt: true }`;
    if (controller) return `${subject} is already controlled by ${controller.kind} "${controller.name}"`;
    if (other) {
      return (
        `${subject} was applied for ${other.kind} "${objectKey({ metadata: other })}" by "${other.fieldManager}"; ` +
        `use another name, or remove its annotation ${APPLIED_FOR} and take it over with { adopt: true }`
      );
    }
    return (
      `${subject} exists, and ${this.#owner.kind} "${this.#owner.metadata.name}" does not control it; ` +
      "use another name, or take it over with { adopt: true }"
    );
  }
}

/** In the form that the server returns, so that an apply which would change nothing is recognised. */
function asStoredSecret(child: Child): Child {
  const secret = withoutStringData({ ...child, apiVersion: "v1", kind: "Secret" });
  return isEmpty(fieldOf(secret, "data")) ? ({ ...secret, data: undefined } as Child) : secret;
}
