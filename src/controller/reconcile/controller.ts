import { randomUUID } from "node:crypto";
import {
  atLeast,
  type Clock,
  type HandlerRegistration,
  Pacer,
  type ShardRange,
} from "../../runtime/index.js";
import { type Logger, redacting, withFields } from "../logger.js";
import type { ControllerMeter, Outcome } from "../manager/metrics.js";
import { type AddOptions, type WorkItem, WorkQueue } from "../queue/work-queue.js";
import { Redactor } from "../redaction.js";
import { Dispatch } from "./dispatch.js";
import type { ControllerHost, ControllerSpec } from "./host.js";
import { firstAnswerOf, onKindChange } from "./kind-changes.js";
import { isCausedByRemoval } from "./missing-kind.js";
import { handlerFor, isInShard, keyOf, nameOf, type Source } from "./sources.js";
import { type Controller, type ReconcileTarget, TerminalError } from "./types.js";

const RESYNC_PERIOD_MS = 10 * 3_600_000;

/** The reconciles of one object that have failed in a row. */
export interface Failure {
  count: number;
  /** The last one's. */
  error: unknown;
}

/** Feeds a queue from informers, and works it off. */
export class RunningController implements Controller {
  readonly name: string;
  readonly leaderOnly: boolean;
  /** Grows with each event and each reconcile. */
  steps = 0;
  readonly #spec: ControllerSpec;
  readonly #shard: ShardRange | undefined;
  readonly #clock: Clock;
  readonly #log: Logger;
  readonly #queue: WorkQueue;
  readonly #dispatch: Dispatch;
  readonly #meter: ControllerMeter;
  readonly #concurrency: number;
  readonly #timeoutMs: number;
  readonly #resyncPeriodMs: number;
  readonly #running = new Map<string, AbortController>();
  readonly #failures = new Map<string, Failure>();
  /** The keys that asked for a requeue without a delay. Each gets a millisecond, so that it starves nothing. */
  readonly #requeued = new Set<string>();
  #mappings = 0;
  #state: "new" | "starting" | "working" = "new";

  constructor(host: ControllerHost, spec: ControllerSpec) {
    const { name, concurrency = 1, timeoutMs = 0, retry, primary } = spec;
    // Jittered, so that controllers which start together do not resync together.
    const { resyncPeriodMs = RESYNC_PERIOD_MS * (0.9 + 0.2 * Math.random()) } = spec;
    this.name = name;
    this.leaderOnly = spec.leaderOnly ?? true;
    this.#spec = spec;
    this.#shard = host.shard;
    this.#clock = host.clock;
    this.#concurrency = Math.floor(atLeast(1, "concurrency", concurrency));
    this.#timeoutMs = atLeast(0, "timeoutMs", timeoutMs);
    this.#resyncPeriodMs = atLeast(0, "resyncPeriodMs", resyncPeriodMs);
    this.#log = withFields(host.log, { controller: name, controllerKind: primary.kind.kind });
    this.#queue = new WorkQueue({ clock: host.clock, retry });
    this.#dispatch = new Dispatch(host, spec);
    this.#meter = host.metrics.meter(name, this.#concurrency, this.#queue);
  }

  enqueue(target: ReconcileTarget, options?: AddOptions): void {
    this.#add(keyOf(target, this.#spec.primary.kind), options);
  }

  /** What it is doing or about to do, in words. Undefined if it rests, or waits to be run. */
  get work(): string | undefined {
    const subject = `the controller "${this.name}"`;
    if (this.#state !== "working") return this.#state === "new" ? undefined : `${subject} is starting`;
    const [key] = this.#running.keys();
    if (key !== undefined) return `${subject} is reconciling ${key}`;
    if (this.#mappings > 0) return `a map function of ${subject} has not returned`;
    return this.#queue.size > 0 ? `${subject} has objects to reconcile` : undefined;
  }

  get failures(): ReadonlyMap<string, Failure> {
    return this.#failures;
  }

  /** The keys that wait only for a backoff or that millisecond. */
  get retries(): string[] {
    return [...this.#queue.retries(), ...this.#requeued];
  }

  retryNow(): void {
    for (const key of this.retries) this.#queue.endDelay(key);
  }

  /** Needs synced caches. Resolves once the signal has aborted and every reconcile has returned. */
  async run(signal: AbortSignal): Promise<void> {
    this.#state = "starting";
    const { primary, others } = this.#spec;
    const { finalization } = this.#dispatch;
    const listen = (source: Source, resyncPeriodMs = 0): HandlerRegistration =>
      source.informer.addEventHandler(handlerFor(source, this.#add.bind(this), this.#noteEvent.bind(this)), {
        resyncPeriodMs,
      });
    const sources = finalization?.sourcesFrom(primary) ?? [primary];
    const registrations = [
      ...sources.map((source) => listen(source, this.#resyncPeriodMs)),
      ...others.filter(({ remote }) => !remote).map((source) => listen(source)),
    ];
    // Closing another cluster's transport stops its informers, which is no reason to stop the manager.
    const remote = others.filter(({ remote: transport, informer }) => transport && !informer.isStopped);
    const remoteRegistrations = remote.map((source) => listen(source));
    signal.addEventListener("abort", () => {
      for (const registration of [...registrations, ...remoteRegistrations]) registration.remove();
      for (const reconcile of this.#running.values()) reconcile.abort(signal.reason);
      this.#queue.shutDown();
    });
    // With the whole first list queued, an object and its children make one reconcile instead of several.
    await Promise.allSettled(registrations.map((registration) => registration.whenSynced()));
    await Promise.all(remote.map(({ informer }) => firstAnswerOf(informer, signal)));
    if (signal.aborted) return;
    // A new handler is shown every cached object, which takes them past the predicate as a resync does.
    const reconcileAll = (): void => {
      for (const source of sources.filter(({ informer }) => !informer.isStopped)) {
        const replay = listen(source);
        const remove = (): void => replay.remove();
        replay.whenSynced().then(remove, remove);
      }
    };
    for (const { informer } of others) onKindChange(informer, reconcileAll, signal);
    this.#state = "working";
    this.#log.info("Starting workers", { workers: this.#concurrency });
    await Promise.all(Array.from({ length: this.#concurrency }, () => this.#work(signal)));
    this.#log.info("All workers finished");
  }

  /** Another shard's object is not in the cache, and would pass for one that is gone. */
  #add(key: string, options: AddOptions | undefined): void {
    if (isInShard(this.#shard, nameOf(key).namespace)) this.#queue.add(key, options);
  }

  #noteEvent(mapping: Promise<void> | undefined): Promise<void> | undefined {
    this.steps += 1;
    if (mapping) this.#mappings += 1;
    return mapping?.finally(() => (this.#mappings -= 1));
  }

  async #work(stop: AbortSignal): Promise<void> {
    // Reconciles that await nothing would otherwise keep the lease from being renewed.
    const pacer = new Pacer();
    for await (const item of this.#queue) {
      if (stop.aborted) return;
      pacer.resume();
      this.steps += 1;
      const startedAt = this.#clock.now();
      const outcome = await this.#attempt(item, stop);
      if (outcome !== undefined) this.#meter.record(outcome, item.waitedMs, this.#clock.now() - startedAt);
      if (pacer.isDue()) await pacer.giveWay();
    }
  }

  async #attempt({ key, priority }: WorkItem, stop: AbortSignal): Promise<Outcome | undefined> {
    const name = nameOf(key);
    const redactor = new Redactor();
    const plainLog = withFields(this.#log, { ...name, reconcileID: randomUUID() });
    const log = redacting(plainLog, redactor);
    const { signal, release } = this.#newSignal(key);
    this.#requeued.delete(key);
    try {
      const retries = this.#queue.numRequeues(key);
      const { requeueAfterMs } =
        (await this.#dispatch.run(key, name, { signal, log, retries }, redactor)) ?? {};
      if (requeueAfterMs !== undefined) this.#queue.addAfter(key, Math.max(requeueAfterMs, 1), { priority });
      if (requeueAfterMs !== undefined && requeueAfterMs <= 0) this.#requeued.add(key);
      this.#forget(key);
      plainLog.debug("Reconciled", { requeueAfterMs });
      return requeueAfterMs === undefined ? "success" : "requeue_after";
    } catch (error) {
      if (stop.aborted) return void log.debug("Reconcile interrupted", { error });
      log[isCausedByRemoval(error) ? "debug" : "error"]("Reconciler error", { error });
      if (error instanceof TerminalError) {
        this.#forget(key);
        return "terminal";
      }
      const failure = this.#failures.get(key) ?? { count: 0, error };
      this.#failures.set(key, Object.assign(failure, { count: failure.count + 1, error }));
      this.#queue.addRateLimited(key, { priority });
      return signal.aborted ? "timeout" : "error";
    } finally {
      release();
    }
  }

  #forget(key: string): void {
    this.#queue.forget(key);
    this.#failures.delete(key);
  }

  /** One for each reconcile, so that listeners which a reconciler leaves on it go with it. */
  #newSignal(key: string): { signal: AbortSignal; release: () => void } {
    const reconcile = new AbortController();
    const expire = (): void =>
      reconcile.abort(new DOMException(`the reconcile took over ${this.#timeoutMs} ms`, "TimeoutError"));
    const cancelTimeout = this.#timeoutMs > 0 ? this.#clock.after(this.#timeoutMs, expire) : undefined;
    this.#running.set(key, reconcile);
    const release = (): void => {
      cancelTimeout?.();
      this.#running.delete(key);
    };
    return { signal: reconcile.signal, release };
  }
}
