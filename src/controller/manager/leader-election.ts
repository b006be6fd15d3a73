import { randomUUID } from "node:crypto";
import { hostname } from "node:os";
import {
  atLeast,
  type Clock,
  isAlreadyExists,
  isConflict,
  onAbort,
  sleep,
  type Transport,
} from "../../runtime/index.js";
import { type Logger, withFields } from "../logger.js";
import { ignoreNotFound } from "../objects/finalizers.js";
import { type Lease, LeaseClient, type LeaseSpec, microTime } from "./lease.js";

const JITTER = 1.2;

export interface LeaderElectionOptions {
  /** The Lease's name. Default: the manager's. */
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

/** client-go's election, so Go and TypeScript replicas can contend for one Lease. */
export class LeaderElector {
  readonly name: string;
  readonly #identity: string;
  readonly #durationMs: number;
  readonly #deadlineMs: number;
  readonly #retryMs: number;
  readonly #releases: boolean;
  readonly #client: LeaseClient;
  readonly #clock: Clock;
  readonly #log: Logger;
  #seen: Lease | undefined;
  /** By this process's clock, because the holder's may be far off. */
  #changedAt = 0;
  /** When the last write that succeeded was sent. */
  #renewedAt = 0;

  constructor(
    host: { name: string; transport: Transport; clock: Clock; log: Logger },
    options: LeaderElectionOptions,
  ) {
    const { name = host.name, namespace = host.transport.namespace } = options;
    this.name = name;
    this.#identity = options.identity ?? `${hostname()}_${randomUUID()}`;
    this.#durationMs = atLeast(1, "leaseDurationMs", options.leaseDurationMs ?? 15_000);
    this.#deadlineMs = atLeast(1, "renewDeadlineMs", options.renewDeadlineMs ?? 10_000);
    this.#retryMs = atLeast(1, "retryPeriodMs", options.retryPeriodMs ?? 2000);
    if (!(this.#durationMs > this.#deadlineMs && this.#deadlineMs > JITTER * this.#retryMs)) {
      throw new RangeError(
        `leader election needs leaseDurationMs > renewDeadlineMs > ${JITTER} × retryPeriodMs, ` +
          `not ${this.#durationMs}, ${this.#deadlineMs} and ${this.#retryMs}`,
      );
    }
    if (!name || !namespace || !this.#identity) {
      throw new TypeError("the name, namespace and identity of a leader election cannot be empty");
    }
    this.#releases = options.releaseOnStop ?? true;
    // Half the deadline, so that one request that hangs does not cost the lease.
    this.#client = new LeaseClient(host.transport, namespace, name, Math.max(this.#deadlineMs / 2, 1000));
    this.#clock = host.clock;
    this.#log = withFields(host.log, { lease: `${namespace}/${name}`, identity: this.#identity });
  }

  /** Resolves once this process leads. Rejects only if the signal aborts. */
  async acquire(signal: AbortSignal): Promise<void> {
    this.#log.info("Attempting to acquire the leader lease");
    while (!(await this.#attempt(signal))) {
      await sleep(this.#clock, this.#retryMs * (1 + JITTER * Math.random()), signal);
    }
    this.#log.info("Acquired the leader lease");
  }

  /** Renews until the signal aborts. Rejects as soon as the lease is lost. */
  async hold(signal: AbortSignal): Promise<void> {
    while (!signal.aborted) {
      const late = new AbortController();
      const allowedMs = Math.min(this.#retryMs + this.#deadlineMs, (this.#deadlineMs + this.#durationMs) / 2);
      const cancel = this.#clock.after(this.#renewedAt + allowedMs - this.#clock.now(), () =>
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
    if (!this.#releases) return;
    const late = new AbortController();
    const cancel = this.#clock.after(this.#deadlineMs, () => late.abort());
    try {
      await this.#free(late.signal);
    } catch (error) {
      this.#log.warn("Could not release the leader lease", { error });
    } finally {
      cancel();
    }
  }

  async #free(signal: AbortSignal): Promise<void> {
    const lease = await this.#client.get(signal);
    if (lease.spec?.holderIdentity !== this.#identity) return;
    const now = microTime(this.#clock);
    const spec = { holderIdentity: "", leaseDurationSeconds: 1, acquireTime: now, renewTime: now };
    try {
      await this.#client.write(spec, lease, signal);
    } catch (error) {
      // A renewal that the stop cut short may reach the server after the read.
      if (isConflict(error)) return this.#free(signal);
      throw error;
    }
    this.#log.info("Released the leader lease");
  }

  async #renew(signal: AbortSignal): Promise<void> {
    for (;;) {
      await sleep(this.#clock, this.#retryMs, signal);
      if (await this.#attempt(signal)) return;
      const holder = this.#seen?.spec?.holderIdentity;
      if (holder && holder !== this.#identity) throw new Error(`${holder} holds the lease`);
    }
  }

  async #attempt(signal: AbortSignal): Promise<boolean> {
    try {
      // The leader's last write is usually still current, which saves a read.
      if (this.#isMine() && (await this.#claim(signal).catch(() => false))) return true;
      this.#observe(await this.#client.get(signal).catch(ignoreNotFound));
      return (this.#isMine() || this.#isFree()) && (await this.#claim(signal));
    } catch (error) {
      signal.throwIfAborted();
      if (!isConflict(error) && !isAlreadyExists(error))
        this.#log.warn("Could not get or write the leader lease", { error });
      return false;
    }
  }

  async #claim(signal: AbortSignal): Promise<true> {
    const sentAt = this.#clock.now();
    const now = microTime(this.#clock);
    const leaseTransitions = this.#seen === undefined ? 0 : (this.#seen.spec?.leaseTransitions ?? 0) + 1;
    const spec: LeaseSpec = {
      holderIdentity: this.#identity,
      leaseDurationSeconds: Math.ceil(this.#durationMs / 1000),
      renewTime: now,
      ...(!this.#isMine() && { acquireTime: now, leaseTransitions }),
    };
    this.#observe(await this.#client.write(spec, this.#seen, signal));
    this.#renewedAt = sentAt;
    return true;
  }

  #observe(lease: Lease | undefined): void {
    if (JSON.stringify(lease?.spec) !== JSON.stringify(this.#seen?.spec)) this.#changedAt = this.#clock.now();
    this.#seen = lease;
  }

  #isMine(): boolean {
    return this.#seen?.spec?.holderIdentity === this.#identity;
  }

  #isFree(): boolean {
    const { holderIdentity, leaseDurationSeconds = 0 } = this.#seen?.spec ?? {};
    return !holderIdentity || this.#clock.now() >= this.#changedAt + leaseDurationSeconds * 1000;
  }
}
