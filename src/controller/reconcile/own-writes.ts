import {
  type ApiRequest,
  type ApiResponse,
  clientFor,
  type Clock,
  isNotFound,
  objectKey,
  type Operation,
  type SharedInformer,
  type Transport,
} from "../../runtime/index.js";
import { fieldAt, fieldOf, type KindDescriptor, type StoredObject } from "../../core/index.js";
import { View } from "./view.js";

/** These change an object without returning it. */
const INDIRECT_SUBRESOURCES = new Set(["scale", "eviction", "binding"]);

/** Shows each write that goes through its transport to the views of that kind, before the writer hears of it. */
export class OwnWrites {
  readonly transport: Transport;
  readonly #inner: Transport;
  readonly #clock: Clock;
  readonly #views: View[] = [];

  constructor(inner: Transport, clock: Clock) {
    this.#inner = inner;
    this.#clock = clock;
    this.transport = { ...inner, request: (request) => this.#send(request) };
  }

  viewOf(kind: KindDescriptor, informer: SharedInformer): View {
    const known = this.#views.find((view) => view.informer === informer);
    if (known !== undefined) return known;
    const view = new View(kind, informer, this.#clock);
    this.#views.push(view);
    return view;
  }

  async #send(request: ApiRequest): Promise<ApiResponse> {
    const { operation, method, query, body } = request;
    const isDryRun = query?.["dryRun"] ?? (method === "DELETE" ? fieldOf(body, "dryRun") : undefined);
    if (operation === undefined || method === "GET" || isDryRun) return this.#inner.request(request);
    const { verb, group, resource, namespace, name = "" } = operation;
    const views = this.#views.filter(
      (view) =>
        view.kind.group === group && view.kind.plural === resource && view.watchesNamespace(namespace),
    );
    if (views.length === 0) return this.#inner.request(request);
    const key = objectKey({ metadata: { namespace, name } });
    const writes = views.map((view) => ({ view, request, operation, key, before: view.get(key) }));
    try {
      const response = await this.#inner.request(request);
      await Promise.all(writes.map((write) => this.#record(write, response.body)));
      return response;
    } catch (error) {
      if (verb === "delete" && isNotFound(error))
        for (const { view, before } of writes) if (before) view.recordDeletion(key, before.metadata.uid);
      throw error;
    }
  }

  async #record(write: Write, reply: unknown): Promise<void> {
    const { view, operation, key, before } = write;
    const { verb, subresource, name } = operation;
    const isObject = fieldOf(reply, "kind") === view.kind.kind;
    if (isObject && fieldOf(reply, "apiVersion") === view.kind.apiVersion) {
      const stored = reply as StoredObject;
      if (isGone(stored, verb)) view.recordDeletion(objectKey(stored), stored.metadata.uid);
      else view.recordWrite(stored);
    } else if (verb === "delete" && !isObject) {
      const uid = fieldAt(reply, ["details", "uid"]) ?? before?.metadata.uid;
      if (typeof uid === "string") view.recordDeletion(key, uid);
    } else if (verb === "deleteCollection") {
      const { labelSelector, fieldSelector } = write.request.query as Record<string, string | undefined>;
      const selectors = { ...(labelSelector && { labelSelector }), ...(fieldSelector && { fieldSelector }) };
      await this.#readBack(write, selectors, (fieldOf(reply, "items") ?? []) as StoredObject[]);
    } else if (isObject || INDIRECT_SUBRESOURCES.has(subresource ?? "")) {
      const fieldSelector = { "metadata.name": name ?? (reply as StoredObject).metadata.name };
      await this.#readBack(write, { fieldSelector }, before ? [before] : []);
    }
  }

  /** For a reply that does not say what became of the objects. By a list, which whoever caches a kind may do. */
  async #readBack({ view, request, operation }: Write, selectors: object, touched: Named[]): Promise<void> {
    const client = clientFor(this.#inner, view.kind, operation.namespace);
    // The write has succeeded whatever happens here, and the cache will show it in the end.
    const list = await client.list({ ...selectors, signal: request.signal }).catch(() => undefined);
    if (list === undefined) return;
    const remaining = new Set(list.items.map(({ metadata }) => metadata.uid));
    for (const object of list.items) view.recordWrite(object);
    for (const object of touched)
      if (!remaining.has(object.metadata.uid)) view.recordDeletion(objectKey(object), object.metadata.uid);
  }
}

interface Named {
  readonly metadata: { readonly name: string; readonly namespace?: string | undefined; readonly uid: string };
}

interface Write {
  readonly view: View;
  readonly request: ApiRequest;
  readonly operation: Operation;
  readonly key: string;
  /** What the view showed when the request was sent. */
  readonly before: Named | undefined;
}

/** Some kinds answer a delete with the object that went, and all answer so to the removal of the last finalizer. */
function isGone({ metadata }: StoredObject, verb: string): boolean {
  if (!metadata.deletionTimestamp) return verb === "delete";
  return !metadata.finalizers?.length && metadata.deletionGracePeriodSeconds === 0;
}
