import { randomUUID } from "node:crypto";
import { hostname } from "node:os";
import {
  atLeast,
  type Clock,
  ignoreNotFound,
  onAbort,
  type Shard,
  sleep,
  type Transport,
} from "../../runtime/index.js";
import { type Logger, withFields } from "../logger.js";
import { LeaseClient } from "./lease.js";
import { LeaseLock } from "./lease-lock.js";

const JITTER = 1.2;

export interface LeaderElectionOptions {
  /** The Lease's name, to which a shard adds `-shard-<index>-of-<count>`. Default: the manager's. */
  name?: string | undefined;
  /** Default: the transport's, which in a pod is the pod's own. */
  namespace?: string | undefined;
  /** Must differ between replicas. Default: the host's name and a random suffix. */
  identity?: string | undefined;
  /** How long the others wait after the last renewal that they saw. Default: 15,000. */
  leaseDurationMs?: number | undefined;
  /** How long the leader keeps trying to renew before it gives up. Default: 10,000. */
  renewDeadlineMs?: number | undefined;
  /** The pause between attempts. Default: 2,000. */
  retryPeriodMs?: number | undefined;
  /** Frees the lease after a clean stop, so that the next leader need not wait it out. Default: true. */
  releaseOnStop?: boolean | undefined;
}

/**
 * client-go's election, so Go and TypeScript replicas can contend for one Lease.
 *
 * A shard's leader holds two: the shard's own, and the one that a manager without shards would hold. The leaders of
 * all shards hold that one together, under an identity that names their count, which keeps out every other count.
 */
export class LeaderElector {
  readonly name: string;
  /** `namespace/name`, the same for every shard. */
  readonly lease: string;
  readonly #retryMs: number;
  readonly #deadlineMs: number;
  /** How long a leader may act on one renewal. */
  readonly #allowedMs: number;
  readonly #releases: boolean;
  readonly #clock: Clock;
  readonly #log: Logger;
  readonly #own: LeaseLock;
  readonly #shared: LeaseLock | undefined;
  readonly #shardCount: number;
  readonly #leaseOfShard: (index: number) => LeaseClient;

  constructor(
    host: { name: string; transport: Transport; clock: Clock; log: Logger },
    options: LeaderElectionOptions,
    shard: Shard | undefined,
  ) {
    const { transport, clock } = host;
    const { name = host.name, namespace = transport.namespace } = options;
    const identity = options.identity ?? `${hostname()}_${randomUUID()}`;
    const durationMs = atLeast(1, "leaseDurationMs", options.leaseDurationMs ?? 15_000);
    this.#deadlineMs = atLeast(1, "renewDeadlineMs", options.renewDeadlineMs ?? 10_000);
    this.#retryMs = atLeast(1, "retryPeriodMs", options.retryPeriodMs ?? 2000);
    if (!(durationMs > this.#deadlineMs && this.#deadlineMs > JITTER * this.#retryMs)) {
      throw new RangeError(
        `leader election needs leaseDurationMs > renewDeadlineMs > ${JITTER} × retryPeriodMs, ` +
          `not ${durationMs}, ${this.#deadlineMs} and ${this.#retryMs}`,
      );
    }
    if (!name || !namespace || !identity) {
      throw new TypeError("the name, namespace and identity of a leader election cannot be empty");
    }
    this.#allowedMs = Math.min(this.#retryMs + this.#deadlineMs, (this.#deadlineMs + durationMs) / 2);
    this.#releases = options.releaseOnStop ?? true;
    this.lease = `${namespace}/${name}`;
    this.#clock = clock;
    this.#shardCount = shard?.count ?? 0;

    const nameOfShard = (index: number): string => `${name}-shard-${index}-of-${this.#shardCount}`;
    // Half the deadline, so that one request that hangs does not cost the lease.
    const clientOf = (lease: string): LeaseClient =>
      new LeaseClient(transport, namespace, lease, Math.max(this.#deadlineMs / 2, 1000));
    const logOf = (lease: string): Logger =>
      withFields(host.log, { lease: `${namespace}/${lease}`, identity });
    const lockOn = (lease: string, holder: string, isShared: boolean): LeaseLock =>
      new LeaseLock({
        client: clientOf(lease),
        log: logOf(lease),
        identity: holder,
        isShared,
        clock,
        durationMs,
      });
    this.name = shard ? nameOfShard(shard.index) : name;
    this.#log = logOf(this.name);
    this.#own = lockOn(this.name, identity, false);
    this.#shared = shard && lockOn(name, `shards-of-${shard.count}`, true);
    this.#leaseOfShard = (index) => clientOf(nameOfShard(index));
  }

  /** Who held a Lease that this one needs, when it last looked. */
  get rival(): string | undefined {
    return this.#own.rival ?? this.#shared?.rival;
  }

  /** Resolves once this process leads. Rejects only if the signal aborts. */
  async acquire(signal: AbortSignal): Promise<void> {
    this.#log.info("Attempting to acquire the leader lease");
    let awaited: string | undefined;
    // The first Lease may run out while the second is being taken.
    while (!(await this.#attempt(signal)) || this.#remainingMs() <= 0) {
      const holder = this.#shared?.rival;
      if (holder && holder !== awaited)
        this.#log.info("Waiting for the managers with another count of shards to stop", { holder });
      awaited = holder;
      await sleep(this.#clock, this.#retryMs * (1 + JITTER * Math.random()), signal);
    }
    this.#log.info("Acquired the leader lease");
  }

  /** Renews until the signal aborts. Rejects as soon as the lease is lost. */
  async hold(signal: AbortSignal): Promise<void> {
    while (!signal.aborted) {
      const late = new AbortController();
      const cancel = this.#clock.after(this.#remainingMs(), () =>
        late.abort(new Error("it could not be renewed in time")),
      );
      const unfollow = onAbort(signal, () => late.abort());
      try {
        await this.#renew(late.signal);
      } catch (cause) {
        if (!signal.aborted) throw new Error(`leader election lost: ${(cause as Error).message}`, { cause });
      } finally {
        unfollow();
        cancel();
      }
    }
  }

  /** Call only when nothing acts as the leader any more. A failure is logged: the lease then runs out. */
  async release(): Promise<void> {
    if (!this.#releases || !this.#own.isMine) return;
    const late = new AbortController();
    const cancel = this.#clock.after(this.#deadlineMs, () => late.abort());
    try {
      await this.#own.release(late.signal);
      if (!this.#own.rival) this.#log.info("Released the leader lease");
      // A shard takes its own Lease before it writes the shared one, so one that starts meanwhile fails this write.
      await this.#shared?.release(late.signal, () => this.#areAllShardsFree(late.signal));
    } catch (error) {
      this.#log.warn("Could not release the leader lease", { error });
    } finally {
      cancel();
    }
  }

  async #renew(signal: AbortSignal): Promise<void> {
    for (;;) {
      await sleep(this.#clock, this.#retryMs, signal);
      if (await this.#attempt(signal)) return;
      if (this.rival) throw new Error(`${this.rival} holds the lease`);
    }
  }

  async #attempt(signal: AbortSignal): Promise<boolean> {
    return (await this.#own.attempt(signal)) && (this.#shared?.attempt(signal) ?? true);
  }

  #remainingMs(): number {
    const renewedAt = Math.min(this.#own.renewedAt, this.#shared?.renewedAt ?? Infinity);
    return renewedAt + this.#allowedMs - this.#clock.now();
  }

  async #areAllShardsFree(signal: AbortSignal): Promise<boolean> {
    for (let index = 0; index < this.#shardCount; index++) {
      const lease = await this.#leaseOfShard(index).get(signal).catch(ignoreNotFound);
      if (lease?.spec?.holderIdentity) return false;
    }
    return true;
  }
}
