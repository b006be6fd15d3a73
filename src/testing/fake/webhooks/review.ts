// The server's side of an admission webhook.
import { randomUUID } from "node:crypto";
import type { AdmissionHook } from "../../../controller/index.js";
import { ApiError, onAbort } from "../../../runtime/index.js";
import type { KindDescriptor, Status } from "../../../core/index.js";
import { type Call, isDryRun, warn } from "../call.js";
import { type ApiObject, fromWire, storedUntidily, toWire } from "../objects.js";
import { jsonPatch } from "../patch/json-patch.js";
import type { Resource } from "../resource.js";
import { internalError } from "../status.js";
import { convert, versionOf } from "../versions.js";

/** A create has no `old`, and a delete no `object`. */
export interface Attempt {
  object?: ApiObject | undefined;
  old?: ApiObject | undefined;
  /** A delete's options. */
  options?: object | undefined;
}

type Operation = keyof typeof OPTIONS_KINDS;
type Response = Awaited<ReturnType<AdmissionHook["review"]>>;

/** A configuration's default `timeoutSeconds`. */
const TIMEOUT_MS = 10_000;
const OPTIONS_KINDS = { CREATE: "CreateOptions", UPDATE: "UpdateOptions", DELETE: "DeleteOptions" };

function operationOf({ object, old }: Attempt): Operation {
  return object === undefined ? "DELETE" : old === undefined ? "CREATE" : "UPDATE";
}

/** Each with its own version of the kind, into which the server converts what it sends. */
function webhooksFor(
  call: Call,
  phase: AdmissionHook["phase"],
  attempt: Attempt,
): [AdmissionHook, Resource][] {
  // A rule that names a resource does not cover its subresources.
  if (call.subresource !== undefined) return [];
  return call.webhooks.matching(call.resource.descriptor, phase, operationOf(attempt)).flatMap((handler) => {
    const resource = versionOf(call, handler.kind.apiVersion);
    return resource === undefined ? [] : [[handler, resource]];
  });
}

/** Calls the mutating webhooks one after another. What they change belongs to no field manager. */
export async function mutate(call: Call, given: ApiObject, old: ApiObject | undefined): Promise<ApiObject> {
  let object = given;
  for (const [handler, resource] of webhooksFor(call, "mutating", { object, old })) {
    const converted = await convert({ ...call, resource }, object);
    const { patch = [] } = await review(call, handler, resource, { object: converted, old });
    if (patch.length === 0) continue;
    object = jsonPatch(converted, fromWire(patch)) as ApiObject;
    // A custom resource is pruned only when it is stored.
    const faults = resource.descriptor.builtin ? resource.prune(object) : [];
    const unreadable = faults.find(({ reason }) => reason !== "FieldUnknown");
    if (unreadable) throw internalError(`${unreadable.path}: ${unreadable.message}`);
    resource.fillDefaults(object);
  }
  object = await convert(call, object);
  if (storedUntidily.has(given)) storedUntidily.add(object);
  return object;
}

/** Calls the validating webhooks all at once. Throws the first one's denial. */
export async function approve(call: Call, attempt: Attempt): Promise<void> {
  const reviews = webhooksFor(call, "validating", attempt).map(([handler, resource]) =>
    review(call, handler, resource, attempt),
  );
  for (const result of await Promise.allSettled(reviews))
    if (result.status === "rejected") throw result.reason;
}

async function review(
  call: Call,
  handler: AdmissionHook,
  resource: Resource,
  attempt: Attempt,
): Promise<Response> {
  const { user, query } = call;
  const [object, oldObject] = await Promise.all(
    [attempt.object, attempt.old].map(
      async (each) => each && toWire(await convert({ ...call, resource }, each)),
    ),
  );
  const operation = operationOf(attempt);
  const { fieldManager, fieldValidation } = query;
  const options = {
    kind: OPTIONS_KINDS[operation],
    apiVersion: "meta.k8s.io/v1",
    ...(attempt.options ?? { fieldManager, fieldValidation }),
    ...(isDryRun(call) && { dryRun: ["All"] }),
  };
  const [own, requested] = [resource.descriptor, call.resource.descriptor];
  const request = {
    uid: randomUUID(),
    kind: kindOf(own),
    resource: resourceOf(own),
    requestKind: kindOf(requested),
    requestResource: resourceOf(requested),
    ...toWire({ name: (attempt.object ?? attempt.old)!.metadata.name, namespace: call.namespace, options }),
    operation,
    userInfo: { username: user.name, groups: [...(user.groups ?? []), "system:authenticated"] },
    object: object ?? null,
    oldObject: oldObject ?? null,
    dryRun: isDryRun(call),
  };
  const response = await inTime(call, handler.name, (signal) => handler.review(request, signal));
  warn(call, response.warnings ?? []);
  if (!response.allowed) throw denial(handler.name, response.status);
  return response;
}

const kindOf = ({ group, version, kind }: KindDescriptor): Record<"group" | "version" | "kind", string> => ({
  group,
  version,
  kind,
});

const resourceOf = ({
  group,
  version,
  plural,
}: KindDescriptor): Record<"group" | "version" | "resource", string> => ({
  group,
  version,
  resource: plural,
});

/** Gives up at the timeout, or when the client does, whether or not the handler heeds its signal. */
async function inTime(
  call: Call,
  name: string,
  ask: (signal: AbortSignal) => Promise<Response>,
): Promise<Response> {
  call.signal?.throwIfAborted();
  const waiting = new AbortController();
  const cause = `failed calling webhook ${JSON.stringify(name)}: failed to call webhook: context deadline exceeded`;
  const cancelTimer = call.clock.after(TIMEOUT_MS, () => waiting.abort(internalError(cause)));
  const unfollow = onAbort(call.signal, () => waiting.abort(call.signal?.reason));
  const givenUp = new Promise<never>((_, reject) =>
    onAbort(waiting.signal, () => reject(waiting.signal.reason)),
  );
  try {
    return await Promise.race([givenUp, ask(waiting.signal)]);
  } finally {
    cancelTimer();
    unfollow();
  }
}

function denial(name: string, status: Partial<Status> = {}): ApiError {
  const cause = status.message || status.reason;
  return new ApiError({
    ...status,
    kind: "Status",
    apiVersion: "v1",
    metadata: {},
    status: "Failure",
    code: Math.max(status.code ?? 0, 400),
    message: `admission webhook ${JSON.stringify(name)} denied the request${cause ? `: ${cause}` : " without explanation"}`,
  });
}
