import { once } from "node:events";
import type { Registry } from "prom-client";
import {
  atLeast,
  type Clock,
  type Shard,
  ShardRange,
  type SharedInformerFactory,
  systemClock,
  type Transport,
} from "../../runtime/index.js";
import { fieldOf, type KindDescriptor, type KindTypes } from "../../core/index.js";
import { jsonLogger, type Logger, redacting } from "../logger.js";
import { type ControllerStart, startBuilding } from "../reconcile/builder.js";
import type { RunningController } from "../reconcile/controller.js";
import { OwnWrites } from "../reconcile/own-writes.js";
import type { ControllerOptions } from "../reconcile/types.js";
import { attachHandlers } from "../webhook/handlers.js";
import type { ConversionBuilder, WebhookBuilder, WebhookOptions, WebhookRegistry } from "../webhook/types.js";
import type { Webhooks } from "../webhook/webhooks.js";
import { type Check, Endpoints, isLoopback, Probe } from "./endpoints.js";
import { type EventRecorder, EventWriter } from "./events.js";
import { untilIdle } from "./idle.js";
import { Clusters } from "./clusters.js";
import { LeaderElector } from "./leader-election.js";
import { Metrics } from "./metrics.js";
import { MetricsGuard } from "./metrics-guard.js";
import type { IdleOptions, ManagerOptions, RunOptions, Task, TaskOptions } from "./options.js";
import { asProbe } from "./probing.js";
import { ShardedInformers } from "./sharded-informers.js";
import { syncCaches } from "./sync.js";
import { Supervisor } from "./supervisor.js";
import { WebhookService } from "./webhook-service.js";

const EVENT_FLUSH_MS = 2000;
const HOUR_MS = 3_600_000;
const CENTURY_MS = 100 * 365 * 24 * HOUR_MS;

/**
 * Runs controllers over shared caches, from `start` or `run` until it stops. It runs once.
 *
 * @example
 * const manager = new Manager(await connect(), { name: "manor-operator", leaderElection: true });
 * manager.controller().for(Manor).owns(Deployment).reconcile(reconcileManor);
 * await manager.run();
 */
export class Manager implements AsyncDisposable, WebhookRegistry {
  readonly name: string;
  /** The transport that was given, with its requests counted in the metrics. The manager never closes it. */
  readonly transport: Transport;
  /** Informers asked for before the start are synced before any controller runs. */
  readonly informers: SharedInformerFactory;
  readonly log: Logger;
  /** Read the time from it, and a test can set it. */
  readonly clock: Clock;
  readonly #options: ManagerOptions;
  readonly #shard: ShardRange | undefined;
  readonly #metrics = new Metrics();
  readonly #ownWrites: OwnWrites;
  readonly #clusters: Clusters;
  readonly #events: EventWriter;
  readonly #elector: LeaderElector | undefined;
  readonly #endpoints = new Endpoints();
  readonly #health: Probe;
  readonly #readiness: Probe;
  readonly #supervisor: Supervisor;
  readonly #webhooks: WebhookService;
  readonly #syncTimeoutMs: number;
  readonly #shutdownTimeoutMs: number;
  readonly #controllers = new Map<string, RunningController>();
  readonly #tasks: { task: Task; leaderOnly: boolean }[] = [];
  #ended: Promise<void> | undefined;
  #hasSynced = false;
  #isLeader = false;

  constructor(transport: Transport, options: ManagerOptions) {
    if (typeof (transport as Partial<Transport> | undefined)?.request !== "function" || !options?.name) {
      throw new TypeError(
        'a Manager needs a transport and a name: new Manager(await connect(), { name: "..." })',
      );
    }
    const shard = shardOf(options);
    const { name, leaderElection: election = shard !== undefined, clock = systemClock } = options;
    const log = options.logger ? redacting(options.logger) : jsonLogger({ clock });
    this.name = name;
    this.log = log;
    this.#ownWrites = new OwnWrites(this.#metrics.counting(transport, name), clock);
    this.transport = this.#ownWrites.transport;
    this.#options = { ...options };
    this.#shard = shard;
    this.clock = clock;
    this.#syncTimeoutMs = atLeast(1, "cacheSyncTimeoutMs", options.cacheSyncTimeoutMs ?? 120_000);
    this.#shutdownTimeoutMs = atLeast(0, "shutdownTimeoutMs", options.shutdownTimeoutMs ?? 30_000);
    this.#supervisor = new Supervisor(clock, this.#shutdownTimeoutMs);
    this.#clusters = new Clusters(
      { transport: this.transport, given: transport, log },
      { clock, ...(clock.isFake && { silenceTimeoutMs: CENTURY_MS }), ...options.informers, shard },
    );
    this.informers = this.#clusters.own;
    const host = { name, transport: this.transport, clock, log };
    this.#events = new EventWriter(host);
    this.#elector = election ? new LeaderElector(host, election === true ? {} : election, shard) : undefined;
    this.#webhooks = new WebhookService({ clock, log, metrics: this.#metrics }, options.webhooks);
    attachHandlers(this, this.#webhooks.handlers);
    this.#health = new Probe("/healthz", log);
    this.#readiness = new Probe("/readyz", log);
    this.#addEndpoints();
  }

  /** prom-client's registry behind `/metrics`, for metrics of your own. */
  get metrics(): Registry {
    return this.#metrics.registry;
  }

  get events(): EventRecorder {
    return this.#events;
  }

  /** The handlers given to `webhook` and `conversion`, for a server of your own or for a test. */
  get webhooks(): Webhooks {
    return this.#webhooks.webhooks;
  }

  /** The shard that was given, in the form that an informer takes. */
  get shard(): Shard | undefined {
    return this.#shard;
  }

  /** Without leader election, true once the caches are synced. */
  get isLeader(): boolean {
    return this.#isLeader;
  }

  /** The ports being listened on, which for an address that ends in `:0` the system chose. */
  get ports(): { health: number | undefined; metrics: number | undefined; webhooks?: number } {
    const webhooks = this.#webhooks.port;
    return {
      health: this.#endpoints.portOf("healthAddress"),
      metrics: this.#endpoints.portOf("metricsAddress"),
      ...(webhooks !== undefined && { webhooks }),
    };
  }

  /** Begins a controller: `controller().for(Kind).owns(Child).reconcile(fn)`. */
  controller(options: ControllerOptions = {}): ControllerStart {
    const { name, transport, events, log } = this;
    const register = this.#register.bind(this);
    const host = {
      name,
      transport,
      clusters: this.#clusters,
      events,
      log,
      register,
      shard: this.#shard,
      lease: this.#elector?.lease,
      ownWrites: this.#ownWrites,
      clock: this.clock,
      metrics: this.#metrics,
    };
    return startBuilding(host, options);
  }

  /** Begins the admission webhooks of a kind: `webhook(Kind).default(fn).validate(fn)`. */
  webhook<T extends KindTypes>(kind: KindDescriptor<T>, options?: WebhookOptions): WebhookBuilder<T> {
    this.#refuseIfStarted();
    return this.webhooks.webhook(kind, options);
  }

  /** Begins the conversion of a kind: `conversion(Hub).spoke(Other, { toHub, fromHub })`. */
  conversion<Hub extends KindTypes>(hub: KindDescriptor<Hub>): ConversionBuilder<Hub> {
    this.#refuseIfStarted();
    return this.webhooks.conversion(hub);
  }

  /** Runs something else beside the controllers, once the caches are synced. */
  addTask(task: Task, { leaderOnly = true }: TaskOptions = {}): void {
    this.#refuseIfStarted();
    this.#tasks.push({ task, leaderOnly });
  }

  addHealthCheck(name: string, check: Check): void {
    this.#health.add(name, asProbe(check));
  }

  addReadyCheck(name: string, check: Check): void {
    this.#readiness.add(name, asProbe(check));
  }

  /** Resolves once the caches are synced, leader or not. A later failure is logged, and `stop` throws it. */
  async start(): Promise<void> {
    this.#refuseIfStarted();
    const started = this.#begin().catch((error: unknown) => this.#supervisor.fail(error));
    const ended = started.then(() => this.#end());
    ended.catch((error: unknown) => this.log.error("The manager failed", { error }));
    this.#ended = ended;
    await started;
    if (this.#supervisor.signal.aborted) await ended;
  }

  /**
   * For tests. Resolves once no reconcile is running, due or about to be caused by a write, whoever made it. It tries
   * a failed one again without its backoff, and rejects with its error after ten failures.
   */
  async idle(options: IdleOptions = {}): Promise<void> {
    const { signal: stopping } = this.#supervisor;
    if (this.#ended === undefined && !stopping.aborted) throw new Error("start the manager before idle()");
    const host = {
      transport: this.transport,
      controllers: [...this.#controllers.values()],
      stopping,
      caches: () => this.#clusters.informers(),
      work: () => this.#work(),
    };
    await untilIdle(host, options);
    if (stopping.aborted) await this.#ended;
  }

  /** Aborts the reconcilers, waits for them, frees the lease and stops the caches. Rejects if the manager failed. */
  async stop(): Promise<void> {
    this.#supervisor.stop();
    await (this.#ended ?? this.#clusters.stop());
  }

  /** Starts, and resolves after a clean stop. Rejects if the lease is lost: the process should then end. */
  async run({ signal, stopOn = ["SIGTERM", "SIGINT"] }: RunOptions = {}): Promise<void> {
    const stop = (): void => {
      unlisten();
      this.#supervisor.stop();
    };
    const unlisten = (): void => {
      for (const name of stopOn) process.off(name, stop);
      signal?.removeEventListener("abort", stop);
    };
    if (signal?.aborted) return this.stop();
    for (const name of stopOn) process.on(name, stop);
    signal?.addEventListener("abort", stop);
    // Signal listeners do not keep a process alive, and a manager may have no socket open that does.
    const keepAlive = setInterval(() => {}, HOUR_MS);
    try {
      await this.start();
      await this.#ended;
    } finally {
      clearInterval(keepAlive);
      unlisten();
    }
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.stop();
  }

  #register(name: string, create: () => RunningController): RunningController {
    this.#refuseIfStarted();
    if (this.#controllers.has(name)) {
      throw new Error(`the manager already has a controller named "${name}"; give this one another name`);
    }
    const controller = create();
    this.#controllers.set(name, controller);
    this.addTask((signal) => controller.run(signal), controller);
    return controller;
  }

  #work(): string | undefined {
    if (!this.#hasSynced) return "its caches have not synced";
    if (!this.#isLeader && !this.#elector?.rival) return "it has not got the leader's Lease";
    return this.#events.isWriting ? "it is writing an event" : undefined;
  }

  #addEndpoints(): void {
    const { healthAddress, metricsAddress } = this.#options;
    this.#health.add("ping", () => true);
    this.#readiness.add("informer-sync", () =>
      this.informers
        .informers()
        .every((informer) => informer.hasSynced() || this.#webhooks.isNeededBy(informer)),
    );
    this.#readiness.add("shutdown", () => !this.#supervisor.signal.aborted);
    if (healthAddress)
      this.#endpoints.add("healthAddress", healthAddress, [this.#health.route, this.#readiness.route]);
    if (metricsAddress) this.#addMetricsEndpoint(metricsAddress);
  }

  #addMetricsEndpoint(address: string): void {
    const { secureMetrics = !isLoopback(address) } = this.#options;
    const { route } = this.#metrics;
    if (!secureMetrics) return this.#endpoints.add("metricsAddress", address, [route]);
    const { authorize = true, ...files } = secureMetrics === true ? {} : secureMetrics;
    const host = { transport: this.transport, clock: this.clock, log: this.log, metrics: this.metrics };
    const routes = [authorize ? new MetricsGuard(host).protect(route) : route];
    this.#endpoints.add("metricsAddress", address, routes, async (listener) => {
      this.log.info("Serving the metrics over TLS", { address, authorize });
      const { createTlsServer } = await import("../tls/server.js");
      return createTlsServer(files, host, listener);
    });
  }

  async #begin(): Promise<void> {
    const { signal } = this.#supervisor;
    if (this.#options.metricsAddress) this.#metrics.addProcessMetrics();
    this.#setLeader(false);
    if (this.informers instanceof ShardedInformers && this.#webhooks.handlers.admission.length > 0)
      this.informers.noteAdmissionWebhooks();
    if (this.#webhooks.isWanted)
      this.#readiness.add("webhook-server", () => this.#webhooks.port !== undefined);
    await this.#endpoints.listen();
    this.log.info("Starting the manager", { manager: this.name, ports: this.ports });
    this.#clusters.startRemote();
    await this.#webhooks.start(() => syncCaches(this.informers, this.clock, this.#syncTimeoutMs, signal));
    this.#hasSynced = true;
    this.#startTasks(false);
    if (this.#elector === undefined) return this.#lead();
    this.#supervisor.campaign(this.#elector, {
      onWon: () => this.#lead(),
      onLost: () => this.#setLeader(false),
    });
  }

  #lead(): void {
    this.#setLeader(true);
    this.#startTasks(true);
  }

  #startTasks(leaderOnly: boolean): void {
    for (const entry of this.#tasks) if (entry.leaderOnly === leaderOnly) this.#supervisor.spawn(entry.task);
  }

  #setLeader(isLeader: boolean): void {
    this.#isLeader = isLeader;
    if (this.#elector !== undefined) this.#metrics.setLeader(this.#elector.name, isLeader);
  }

  async #end(): Promise<void> {
    const { signal } = this.#supervisor;
    if (!signal.aborted) await once(signal, "abort");
    this.log.info("Stopping the manager");
    const isDrained = await this.#supervisor.drain();
    if (isDrained) await this.#elector?.release();
    this.#setLeader(false);
    // After the reconcilers, whose writes may need the webhooks, and before the caches that handlers read.
    await this.#webhooks.stop(isDrained ? this.#shutdownTimeoutMs : 0);
    await Promise.all([this.#events.close(isDrained ? EVENT_FLUSH_MS : 0), this.#clusters.stop()]);
    await this.#endpoints.close();
    this.#supervisor.throwIfFailed();
    this.log.info("Stopped the manager");
  }

  #refuseIfStarted(): void {
    if (this.#ended === undefined && !this.#supervisor.signal.aborted) return;
    throw new Error("the manager has already been started or stopped");
  }
}

function shardOf({ shard, informers = {} }: ManagerOptions): ShardRange | undefined {
  if (fieldOf(informers, "shard") !== undefined)
    throw new TypeError("a manager's shard goes beside its name, not in informers");
  if (shard === undefined) return undefined;
  const range = new ShardRange({ by: "namespace", ...shard });
  if (range.by === "namespace") return range;
  throw new TypeError("a manager shards by namespace, so that owners and children stay together");
}
