import { onAbort } from "../abort.js";
import { checkOptions, deepCopy, type StoredObject } from "../../core/index.js";
import { ENDPOINT, type Endpoint } from "../client/endpoint.js";
import type { Clock } from "../clock.js";
import { type DynamicDescriptor, lookUp } from "../dynamic/reference.js";
import { isTransportClosed } from "../rest/errors.js";
import { type Filter, filterFor } from "./filter.js";
import { SharedInformer } from "./informer.js";
import { atLeast, settingsFrom } from "./settings.js";
import { type Sighting, WaitTimeoutError } from "./wait-timeout.js";

const WAIT_OPTIONS = ["timeoutMs", "signal", "clock"];

export interface WaitOptions {
  /** Rejects with a `WaitTimeoutError` after this long. Default: 0, never. */
  timeoutMs?: number | undefined;
  /** Gives up waiting, with the signal's reason. */
  signal?: AbortSignal | undefined;
  /** Default: the system's. */
  clock?: Clock | undefined;
}

export interface WaitUntilGoneOptions extends WaitOptions {
  /** The object to wait for. Another of the same name means that it is gone. Default: the one that is there now. */
  uid?: string | undefined;
}

/** A typed or dynamic client for one kind, in one namespace or at the cluster scope. */
export interface WaitableClient<Stored> {
  get(name: string): Promise<Stored>;
}

/**
 * Watches the object, which need not exist yet, and resolves with its first state that the predicate accepts.
 * It outlasts what an informer does: lost connections, restarts of the server and expired versions.
 */
export function waitFor<Stored, Narrowed extends Stored>(
  client: WaitableClient<Stored>,
  name: string,
  predicate: (object: Stored) => object is Narrowed,
  options?: WaitOptions,
): Promise<Narrowed>;
export function waitFor<Stored>(
  client: WaitableClient<Stored>,
  name: string,
  predicate: (object: Stored) => unknown,
  options?: WaitOptions,
): Promise<Stored>;
export async function waitFor(
  client: object,
  name: string,
  predicate: (object: StoredObject) => unknown,
  options: WaitOptions = {},
): Promise<StoredObject> {
  if (typeof predicate !== "function") throw new TypeError("waitFor takes a client, a name and a predicate");
  checkOptions("waitFor", options, WAIT_OPTIONS);
  return follow("wait for", client, name, options, async (state) => {
    const object = state && deepCopy(state);
    return object && (await predicate(object)) ? object : undefined;
  });
}

/** Watches the object until it no longer exists, which is after its finalizers have run. */
export async function waitUntilGone(
  client: WaitableClient<unknown>,
  name: string,
  options: WaitUntilGoneOptions = {},
): Promise<void> {
  checkOptions("waitUntilGone", options, [...WAIT_OPTIONS, "uid"]);
  const isGone = (object: StoredObject | undefined): boolean =>
    object === undefined || (options.uid !== undefined && object.metadata.uid !== options.uid);
  await follow("wait for the deletion of", client, name, options, (object) => isGone(object) || undefined);
}

/** Gets a state of the object, or undefined for its absence. Returns undefined to go on waiting. */
type Judge<Result> = (object: StoredObject | undefined) => Result | undefined | Promise<Result | undefined>;

async function follow<Result>(
  verb: string,
  client: object,
  name: string,
  { timeoutMs = 0, signal, clock }: WaitOptions,
  judge: Judge<Result>,
): Promise<Result> {
  const endpoint = endpointOf(client);
  const { group, version, plural: resource } = endpoint.descriptor;
  const operation = { verb, group, version, resource, namespace: endpoint.namespace, name };
  atLeast(0, "timeoutMs", timeoutMs);
  signal?.throwIfAborted();

  const control = new AbortController();
  const aborted = new Promise<never>((_, reject) =>
    onAbort(control.signal, () => reject(control.signal.reason)),
  );
  const onError = (error: unknown): void => void (isTransportClosed(error) && control.abort(error));
  // One object needs no streaming, and a plain list works on every server.
  const settings = settingsFrom({ streamingLists: false, freeze: false, clock, onError });
  let informer: SharedInformer | undefined;
  let sighting: Sighting | undefined;

  const watch = async (): Promise<Result> => {
    const filter = await filterForName(endpoint, name, control.signal);
    control.signal.throwIfAborted();
    informer = new SharedInformer(endpoint.transport, filter, settings, () => {});
    const events = informer.events();
    await informer.start();
    // An aggregated server may ignore the field selector.
    const exists = informer
      .lister()
      .list()
      .some(({ metadata }) => metadata.name === name);
    sighting = { exists: false };
    let result = exists ? undefined : await judge(undefined);
    while (result === undefined) {
      const { done, value } = await events.next();
      if (done) return aborted;
      if (value.object.metadata.name !== name) continue;
      sighting = { exists: value.type !== "delete", object: value.object as StoredObject };
      result = await judge(sighting.exists ? sighting.object : undefined);
    }
    return result;
  };
  const timeOut = (): void => {
    const stats = informer?.stats();
    control.abort(
      new WaitTimeoutError(operation, timeoutMs, sighting, stats?.watching ? undefined : stats?.lastError),
    );
  };

  const unfollow = onAbort(signal, () => control.abort(signal?.reason));
  const cancelTimeout = timeoutMs > 0 ? settings.clock.after(timeoutMs, timeOut) : undefined;
  try {
    return await Promise.race([aborted, watch()]);
  } finally {
    cancelTimeout?.();
    unfollow();
    await informer?.stop();
  }
}

function endpointOf(client: object): Endpoint {
  const endpoint = (client as { [ENDPOINT]?: Endpoint } | undefined)?.[ENDPOINT];
  if (endpoint !== undefined) return endpoint;
  throw new TypeError('waiting needs the client of one kind, such as clientset.coreV1().pods("prod")');
}

async function filterForName(endpoint: Endpoint, name: string, signal: AbortSignal): Promise<Filter> {
  const { transport, descriptor, namespace } = endpoint;
  // Refuses what `get` would: a name that no object can have, or a missing namespace.
  endpoint.request({ verb: "get", name }, {});
  // A dynamic client may have only a guess at the scope. If discovery fails, the list says why or outlasts it.
  const learnt = descriptor.kind
    ? undefined
    : await lookUp(transport, descriptor as DynamicDescriptor, { signal }).catch(() => undefined);
  const kind = { ...descriptor, ...learnt };
  if (kind.scope === "Namespaced" && !namespace)
    throw endpoint.refusal({ verb: "watch", name }, "needs a namespace");
  if (kind.verbs?.includes("watch") === false)
    throw endpoint.refusal({ verb: "watch", name }, "the kind cannot be watched");
  return filterFor(kind, false, { namespace, fieldSelector: { "metadata.name": name } }, {});
}
