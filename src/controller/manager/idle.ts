import { setImmediate, setTimeout } from "node:timers/promises";
import { checkOptions } from "../../core/index.js";
import { atLeast, messageOf, type SharedInformer, type Transport } from "../../runtime/index.js";
import type { Failure, RunningController } from "../reconcile/controller.js";
import { isCurrent } from "./cache-check.js";
import type { IdleOptions } from "./options.js";

/** How often a reconcile or a cache may fail while `idle()` waits. */
const MOST_FAILURES = 10;
/** After this many, another cluster is taken to be down, and the manager does without it. */
const MOST_REMOTE_FAILURES = 2;
/** So it is if it does not answer in this time, since its transport may go on trying for minutes. */
const REMOTE_ANSWER_MS = { watching: 3000, notWatching: 1000 };
const LONGEST_PAUSE_MS = 100;
const LONGEST_TIMEOUT_MS = 2 ** 31 - 1;

/** What `idle()` sees of a manager. */
export interface IdleHost {
  readonly transport: Transport;
  readonly controllers: readonly RunningController[];
  /** Aborts when the manager begins to stop. */
  readonly stopping: AbortSignal;
  caches(): readonly SharedInformer[];
  /** What the manager itself is busy with, if anything. */
  work(): string | undefined;
}

/**
 * Resolves once nothing is left to do, or the manager stops. It looks again and again, and has nothing report to it,
 * so that it costs an operator nothing. Its pauses are in real time, whatever the manager's clock.
 */
export async function untilIdle(host: IdleHost, options: IdleOptions): Promise<void> {
  checkOptions("idle", options, ["timeoutMs"]);
  const timeoutMs = atLeast(1, "timeoutMs", options.timeoutMs ?? 30_000);
  const signal = AbortSignal.timeout(Math.min(Math.ceil(timeoutMs), LONGEST_TIMEOUT_MS));
  const observer = new Observer(host, AbortSignal.any([signal, host.stopping]));
  while (!host.stopping.aborted) {
    const obstacle = await observer.look();
    if (obstacle === undefined) return;
    if (signal.aborted) throw new Error(`the manager was not idle after ${timeoutMs} ms: ${obstacle}`);
  }
}

class Observer {
  readonly #host: IdleHost;
  readonly #signal: AbortSignal;
  /** Failures from before the call do not count, since the test may have mended their cause. */
  readonly #earlierFailures: ReadonlyMap<Failure, number>;
  readonly #cacheFailures = new Map<SharedInformer, { count: number; errorsSeen: number }>();
  #pauseMs = 1;

  constructor(host: IdleHost, signal: AbortSignal) {
    this.#host = host;
    this.#signal = signal;
    this.#earlierFailures = new Map(this.#failures().map((failure) => [failure, failure.count]));
  }

  /** Says what is still going on, after giving it a moment. */
  async look(): Promise<string | undefined> {
    for (const failure of this.#failures())
      if (failure.count - (this.#earlierFailures.get(failure) ?? 0) >= MOST_FAILURES) throw failure.error;
    const caches = this.#host.caches();
    const late = caches.filter((cache) => !this.#isRemote(cache) && !cache.hasSynced());
    if (late.length > 0) return this.#hurry(late);
    const work = this.#work();
    if (work !== undefined) return setTimeout(1, work);

    const steps = this.#steps();
    const areBehind = await Promise.all(caches.map((cache) => this.#isBehind(cache)));
    // A handler that gave way to the event loop may have events left.
    await setImmediate();
    if (this.#steps() !== steps) return this.#work() ?? "objects keep changing";
    const behind = caches.filter((_, index) => areBehind[index]);
    return behind.length > 0 ? this.#hurry(behind) : (this.#work() ?? this.#retry());
  }

  /** A test should not have to sit out a backoff, and a fake clock would never end one. */
  async #hurry(caches: readonly SharedInformer[]): Promise<string> {
    for (const cache of caches) cache.retryNow();
    await this.#pause();
    const { watching, lastError } = caches[0]!.stats();
    const cause = watching || lastError === undefined ? "" : `: ${messageOf(lastError)}`;
    return `the cache of ${caches[0]!.name} is behind${cause}`;
  }

  #isRemote(cache: SharedInformer): boolean {
    return cache.transport !== this.#host.transport;
  }

  async #isBehind(cache: SharedInformer): Promise<boolean> {
    const failures = this.#cacheFailures.get(cache) ?? { count: 0, errorsSeen: cache.stats().errors };
    this.#cacheFailures.set(cache, failures);
    const isRemote = this.#isRemote(cache);
    if (isRemote && failures.count >= MOST_REMOTE_FAILURES) return false;
    const isWatching = cache.stats().watching;
    const unanswered = isRemote
      ? AbortSignal.timeout(REMOTE_ANSWER_MS[isWatching ? "watching" : "notWatching"])
      : undefined;
    const signal = unanswered ? AbortSignal.any([this.#signal, unanswered]) : this.#signal;
    try {
      // A fake that is meant to be down must not answer this list either.
      if (await isCurrent(cache, { signal, isHidden: isWatching || !isRemote })) return false;
      const { watching, errors, lastError } = cache.stats();
      if (watching || errors === failures.errorsSeen) return true;
      failures.errorsSeen = errors;
      throw lastError;
    } catch (error) {
      if (unanswered?.aborted) failures.count = MOST_REMOTE_FAILURES;
      if (++failures.count < MOST_FAILURES) return true;
      throw error;
    }
  }

  async #retry(): Promise<string | undefined> {
    const waiting = this.#host.controllers.filter((controller) => controller.retries.length > 0);
    if (waiting.length === 0) return undefined;
    const { name, retries, failures } = waiting[0]!;
    const failure = failures.get(retries[0]!);
    await this.#pause();
    for (const controller of waiting) controller.retryNow();
    const cause = failure ? `: ${messageOf(failure.error)}` : "";
    return `the controller "${name}" keeps trying ${retries[0]} again${cause}`;
  }

  async #pause(): Promise<void> {
    await setTimeout(this.#pauseMs);
    this.#pauseMs = Math.min(this.#pauseMs * 2, LONGEST_PAUSE_MS);
  }

  #work(): string | undefined {
    return this.#host.work() ?? this.#host.controllers.find((controller) => controller.work)?.work;
  }

  #steps(): number {
    return this.#host.controllers.reduce((sum, controller) => sum + controller.steps, 0);
  }

  #failures(): Failure[] {
    return this.#host.controllers.flatMap((controller) => [...controller.failures.values()]);
  }
}
