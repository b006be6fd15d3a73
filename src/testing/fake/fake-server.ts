import { IDLE_HEADER, type WebhookSource } from "../../controller/index.js";
import { type ApiRequest, type Clock, isApiError, systemClock, type Transport } from "../../runtime/index.js";
import {
  type KindSchema,
  KUBERNETES_VERSIONS,
  type KubernetesVersion,
  newestOf,
  parseKubernetesVersion,
} from "../../schema/index.js";
import { nextTurn } from "../turns.js";
import type { Backend, Caller, Reply } from "./call.js";
import { Catalog } from "./catalog.js";
import { Controllers } from "./controllers/controllers.js";
import { errorOf, Failures, type InjectedFailure } from "./failures.js";
import { type Answer, FakeTransport, type FakeTransportOptions } from "./fake-transport.js";
import { checkFilter, matchesFilter, type RequestFilter } from "./filter.js";
import { type Interceptor, Interceptors } from "./interceptors.js";
import { type ExecScript, Kubelet, type PodFilter } from "./pods/kubelet.js";
import type { ContainerLog } from "./pods/log-file.js";
import { readRequest, type RecordedRequest } from "./request.js";
import { route } from "./router.js";
import { seed, seedNamespaces } from "./seed.js";
import { Storage } from "./storage.js";
import { Watch } from "./watch.js";
import { WebhookChain } from "./webhooks/chain.js";

export interface FakeServerOptions extends FakeTransportOptions {
  /** From the generated `schemas.js`. Kubernetes' own stable kinds are served in any case. */
  schemas?: readonly KindSchema[] | undefined;
  /** The release to behave as, such as `1.36`. Default: the newest that `schemas` were generated for, else that kgen knows. */
  kubernetes?: string | undefined;
  /** Stored at the start, as by `add`. */
  objects?: readonly object[] | undefined;
  /** Refuses a create in a namespace that has not been created, as a real server does. Default: true. */
  requireNamespaces?: boolean | undefined;
  /** Accepts writes to which a CEL rule applies, without evaluating it. Default: false. */
  ignoreCelRules?: boolean | undefined;
  /** Collects dependents and empties deleted namespaces, as kube-controller-manager does. Default: false. */
  garbageCollector?: boolean | undefined;
  /** Called from the start, as by `useWebhooks`. */
  webhooks?: WebhookSource | undefined;
  /** Gives timestamps, and times out watches. Default: the system's. */
  clock?: Clock | undefined;
}

const SYSTEM_NAMESPACES = ["default", "kube-node-lease", "kube-public", "kube-system"];

/** An API server in memory, behind a `Transport`. What it does not model fails with a 501 that names it. */
export class FakeServer {
  readonly transport: Transport;
  /** Every request so far, oldest first. Empty it to start afresh. */
  readonly requests: RecordedRequest[] = [];
  readonly #backend: Backend;
  readonly #controllers: Controllers;
  readonly #failures = new Failures();
  readonly #interceptors = new Interceptors();
  readonly #transports = new Set<Transport>();
  readonly #watches = new Set<Watch>();

  constructor(options: FakeServerOptions = {}) {
    const { schemas = [], objects = [], requireNamespaces = true, ignoreCelRules = false } = options;
    const storage = new Storage();
    const clock = options.clock ?? systemClock;
    const kubernetes = releaseOf(options);
    this.#backend = {
      kubernetes,
      storage,
      catalog: new Catalog(schemas, storage, kubernetes),
      webhooks: new WebhookChain(),
      kubelet: new Kubelet(clock),
      clock,
      requireNamespaces,
      ignoreCelRules,
    };
    this.#controllers = new Controllers(this.#backend, options.garbageCollector ?? false);
    if (options.webhooks) this.useWebhooks(options.webhooks);
    this.transport = this.connect(options);
    this.add(...objects);
    seedNamespaces(this.#backend, [...SYSTEM_NAMESPACES, this.transport.namespace]);
  }

  /** Another transport to this server, with its own field manager and its own `close()`. */
  connect(options: FakeTransportOptions = {}): Transport {
    const transport = new FakeTransport((request, caller) => this.#handle(request, caller), options);
    this.#transports.add(transport);
    return transport;
  }

  /**
   * Stores objects without a request. They are defaulted and validated, CEL aside, but keep their status, uid,
   * generation and timestamps. One without a namespace gets that of `transport`, and a namespace that is
   * missing is created.
   */
  add(...objects: readonly object[]): void {
    seed(this.#backend, objects, this.transport.namespace);
    // Not at once, since the owner of one of these may come with the next call.
    queueMicrotask(() => void this.#controllers.catchUp());
  }

  /**
   * Calls the admission and conversion handlers of a `Manager` or a `Webhooks`, which need not be started.
   * Returns a function that stops calling them.
   */
  useWebhooks(webhooks: WebhookSource): () => void {
    return this.#backend.webhooks.add(webhooks);
  }

  /** Answers the `exec`s that the filter picks. The newest script wins. Returns a function that removes it. */
  onExec(filter: PodFilter, script: ExecScript): () => void {
    return this.#backend.kubelet.onExec(filter, script);
  }

  /** A new log for the containers that the filter picks, for the test to write to. The newest log wins. */
  containerLog(filter: PodFilter): ContainerLog {
    return this.#backend.kubelet.newLog(filter);
  }

  /** The recorded requests that a filter picks. */
  requestsTo(filter: RequestFilter): RecordedRequest[] {
    checkFilter("requestsTo()", filter);
    return this.requests.filter((request) => matchesFilter(request, filter));
  }

  /** Makes the next matching request fail. Returns a function that withdraws the failure. */
  fail(failure: InjectedFailure = {}): () => void {
    return this.#failures.add(failure);
  }

  /** Hands the requests that the filter picks to `interceptor`. Returns a function that removes it. */
  intercept(filter: RequestFilter, interceptor: Interceptor): () => void;
  /** Hands every request to `interceptor`, which may wait, write or throw, but not answer. */
  intercept(interceptor: Interceptor): () => void;
  intercept(first: RequestFilter | Interceptor, interceptor?: Interceptor): () => void {
    if (typeof first !== "function") return this.#interceptors.add(first, interceptor);
    return this.#interceptors.add({}, async (request, next) => void (await first(request, next)));
  }

  /** Ends every open watch, as a server's restart does. */
  dropWatches(): void {
    for (const watch of this.#watches) watch.feed.end();
  }

  /** Discards history, so that every resourceVersion and continue token so far answers 410. */
  compact(): void {
    this.#backend.storage.compact();
  }

  /** Closes every transport, which leaves no timer behind. */
  async close(): Promise<void> {
    this.#controllers.stop();
    await Promise.all([...this.#transports].map((transport) => transport.close()));
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  async #handle(sent: ApiRequest, caller: Caller): Promise<Answer> {
    const request = readRequest(sent);
    const serve = (): Promise<Reply> => this.#serve(caller, request);
    // A test that counts or fails requests means those of the code under test.
    if (IDLE_HEADER in request.headers) return { reply: await nextTurn().then(serve), warnings: [] };
    this.requests.push(request);
    const injected = this.#failures.take(request);
    try {
      await nextTurn();
      const reply = await this.#interceptors.run(request, async () => {
        caller.signal?.throwIfAborted();
        if (injected?.network === "reset" && request.method !== "GET") await serve().catch(ignoreRefusal);
        if (injected) throw errorOf(injected);
        return serve();
      });
      request.code = reply.code ?? 200;
      return { reply, warnings: request.warnings };
    } catch (error) {
      if (isApiError(error)) request.code = error.code;
      throw error;
    }
  }

  async #serve(caller: Caller, request: RecordedRequest): Promise<Reply> {
    // Even a write that fails may have changed something, as when a webhook spares part of a collection.
    const reply = await route(this.#backend, caller, request).finally(() =>
      request.method === "GET" ? undefined : this.#controllers.afterWrite(),
    );
    if (reply instanceof Watch) {
      this.#watches.add(reply);
      reply.feed.onEnd(() => this.#watches.delete(reply));
    }
    if ("feed" in reply && caller.signal?.aborted) reply.feed.abort(caller.signal.reason);
    return reply;
  }
}

function releaseOf({ kubernetes, schemas = [] }: FakeServerOptions): KubernetesVersion {
  if (kubernetes !== undefined) return parseKubernetesVersion(kubernetes);
  // The schemas of an SDK whose own runtime names no release are for the oldest.
  return newestOf(
    schemas.map((schema) => parseKubernetesVersion(schema?.kubernetes ?? KUBERNETES_VERSIONS[0])),
  );
}

function ignoreRefusal(error: unknown): void {
  if (!isApiError(error)) throw error;
}
