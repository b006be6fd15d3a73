import {
  deepCopy,
  type FaultReason,
  fieldOf,
  isEqual,
  type KindDescriptor,
  type KubernetesObject,
  parseJson,
  stringifyJson,
} from "../../core/index.js";
import { type Logger, redacting, withFields } from "../logger.js";
import { Redactor } from "../redaction.js";
import { faultsOf, invalidStatus, isBug, statusOfError } from "./denials.js";
import { diffJson } from "./json-diff.js";
import { holdsLargeInteger, withBigInts } from "./large-integers.js";
import type { AdmissionOperation, AdmissionRequest, AdmissionResponse } from "./reviews.js";
import type { AdmissionContext, FieldFault } from "./types.js";

export type AdmissionPhase = "mutating" | "validating";
export type AdmissionHandler = (object: unknown, context: Context) => unknown;

/** A signal that may be made only when a handler asks for it, since few do. */
export interface HasSignal {
  readonly signal: AbortSignal;
}

/** The one implementation, to which `WriteContext` and `DeleteContext` give each kind's types. */
interface Context extends Omit<AdmissionContext, "fault"> {
  readonly operation: AdmissionOperation;
  readonly old: unknown;
  readonly fault: typeof makeFault;
}

export interface HookHost {
  readonly log: Logger;
  onPanic(): void;
}

interface Registration {
  readonly handler: AdmissionHandler;
  readonly reviewFinalizerRemoval: boolean;
}

/** The handlers behind one path. */
export class AdmissionHook {
  readonly phase: AdmissionPhase;
  readonly kind: KindDescriptor;
  readonly path: string;
  /** What kubebuilder would call it in a configuration. */
  readonly name: string;
  readonly #host: HookHost;
  readonly #handlers = new Map<AdmissionOperation, Registration[]>();

  constructor(phase: AdmissionPhase, kind: KindDescriptor, path: string, host: HookHost) {
    this.phase = phase;
    this.kind = kind;
    this.path = path;
    this.name = `${phase[0]}${kind.kind.toLowerCase()}-${kind.version}.kb.io`;
    this.#host = host;
  }

  get operations(): AdmissionOperation[] {
    return [...this.#handlers.keys()];
  }

  add(operations: readonly AdmissionOperation[], registration: Registration): void {
    for (const operation of operations) {
      this.#handlers.set(operation, [...(this.#handlers.get(operation) ?? []), registration]);
    }
  }

  /** For callers in this process. It shares no object with the handlers, and never rejects. */
  async review(
    request: AdmissionRequest,
    signal: AbortSignal = new AbortController().signal,
  ): Promise<AdmissionResponse> {
    const { patch, ...response } = await this.decide(deepCopy(request), { signal });
    return patch === undefined ? response : { ...response, patch: parseJson(patch) as [] };
  }

  /** The patch is JSON text. Never rejects. */
  async decide(request: AdmissionRequest, deadline: HasSignal): Promise<AdmissionResponse<string>> {
    const isRemoval = onlyRemovesFinalizers(request);
    const handlers = (this.#handlers.get(request.operation) ?? [])
      .filter(({ reviewFinalizerRemoval }) => reviewFinalizerRemoval || !isRemoval)
      .map(({ handler }) => handler);
    if (handlers.length === 0) return { allowed: true };
    const redactor = new Redactor();
    for (const object of [request.object, request.oldObject]) redactor.note(object);
    const warnings: string[] = [];
    const context = this.#contextOf(request, deadline, warnings, redactor);
    let response: AdmissionResponse<string>;
    try {
      response = await (this.phase === "mutating"
        ? this.#mutate(handlers, context, redactor)
        : this.#validate(handlers, context));
    } catch (error) {
      if (isBug(error)) this.#host.onPanic();
      context.log[isBug(error) ? "error" : "info"]("A webhook threw, which denies the request", { error });
      const role = this.phase === "mutating" ? "defaulter" : "validator";
      response = { allowed: false, status: statusOfError(error, `the ${role} of ${this.kind.kind}`) };
    }
    if (response.status) {
      const { message, details } = response.status;
      Object.assign(response.status, redactor.value({ message, ...(details && { details }) }));
    }
    if (warnings.length > 0) response.warnings = warnings;
    return response;
  }

  #contextOf(
    request: AdmissionRequest,
    deadline: HasSignal,
    warnings: string[],
    redactor: Redactor,
  ): Context {
    const { operation, namespace, name, uid } = request;
    const userInfo = request.userInfo ?? { username: "" };
    const [{ log }, webhook] = [this.#host, this.path];
    return {
      request,
      operation,
      old: operation === "UPDATE" ? request.oldObject : undefined,
      userInfo,
      dryRun: request.dryRun === true,
      // The server drops a warning that holds a control character.
      warn: (message) => void warnings.push(redactor.text(String(message)).replace(/\p{Cc}+/gu, " ")),
      fault: makeFault,
      get signal() {
        return deadline.signal;
      },
      get log() {
        const fields = { webhook, namespace, name, user: userInfo.username, requestID: uid };
        return redacting(withFields(log, fields), redactor);
      },
    };
  }

  async #mutate(
    handlers: AdmissionHandler[],
    context: Context,
    redactor: Redactor,
  ): Promise<AdmissionResponse<string>> {
    const object = context.request.object as object;
    let draft: object = deepCopy(object);
    for (const handler of handlers) {
      const returned = await handler(redactor.note(draft), context);
      // An arrow that only assigns or pushes returns something too, so only a whole object counts.
      if (fieldOf(returned, "kind") === this.kind.kind && fieldOf(returned, "metadata")) draft = returned!;
    }
    const patch = holdsLargeInteger(draft)
      ? diffJson(withBigInts(object, object), withBigInts(draft, object))
      : diffJson(object, draft);
    return patch.length === 0 ? { allowed: true } : { allowed: true, patch: stringifyJson(patch) };
  }

  async #validate(handlers: AdmissionHandler[], context: Context): Promise<AdmissionResponse<string>> {
    const { operation, request } = context;
    const object = operation === "DELETE" ? request.oldObject : request.object;
    let faults: FieldFault[] = [];
    for (const handler of handlers) faults = faults.concat(faultsOf(await handler(object, context)));
    if (faults.length === 0) return { allowed: true };
    return { allowed: false, status: invalidStatus(this.kind, object, faults) };
  }
}

/** An object that is being deleted must be able to go, even if today's rules would deny or change it. */
function onlyRemovesFinalizers({ operation, object, oldObject }: AdmissionRequest): boolean {
  if (operation !== "UPDATE") return false;
  const [before, after] = [oldObject, object] as [KubernetesObject, KubernetesObject];
  if (!before.metadata?.deletionTimestamp) return false;
  const [had, has] = [new Set(before.metadata.finalizers), new Set(after.metadata?.finalizers)];
  const rest = (whole: KubernetesObject): object => ({
    ...whole,
    metadata: {
      ...whole.metadata,
      finalizers: undefined,
      managedFields: undefined,
      resourceVersion: undefined,
    },
  });
  return has.size < had.size && [...has].every((name) => had.has(name)) && isEqual(rest(before), rest(after));
}

function makeFault(path: string, message: string, reason?: FaultReason): FieldFault {
  return { path, message, reason };
}
