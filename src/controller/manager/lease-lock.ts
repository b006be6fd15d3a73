import { type Clock, ignoreNotFound, isAlreadyExists, isConflict } from "../../runtime/index.js";
import type { Logger } from "../logger.js";
import { type Lease, type LeaseClient, type LeaseSpec, microTime } from "./lease.js";

export interface LeaseLockOptions {
  readonly client: LeaseClient;
  readonly clock: Clock;
  readonly log: Logger;
  readonly identity: string;
  readonly durationMs: number;
  /** Several processes hold it together, under one identity. */
  readonly isShared: boolean;
}

/** One Lease, taken and renewed by client-go's rules. */
export class LeaseLock {
  /** The server took a renewal after this time. */
  renewedAt = 0;
  readonly #options: LeaseLockOptions;
  #seen: Lease | undefined;
  /** By this process's clock, because the holder's may be far off. */
  #changedAt = 0;

  constructor(options: LeaseLockOptions) {
    this.#options = options;
  }

  /** As last seen. */
  get isMine(): boolean {
    return this.#seen?.spec?.holderIdentity === this.#options.identity;
  }

  /** Who else held it when it was last seen. */
  get rival(): string | undefined {
    return (!this.isMine && this.#seen?.spec?.holderIdentity) || undefined;
  }

  /** Takes or renews it. Rejects only if the signal aborts. */
  async attempt(signal: AbortSignal): Promise<boolean> {
    const { isShared, clock, log } = this.#options;
    try {
      // A sole holder's last write is usually still current, which saves a read.
      if (!isShared && this.isMine && (await this.#claim(signal).catch(() => false))) return true;
      const readAt = clock.now();
      await this.#read(signal);
      if (!this.isMine && !this.#isFree()) return false;
      return await (isShared ? this.#claimTogether(readAt, signal) : this.#claim(signal));
    } catch (error) {
      signal.throwIfAborted();
      if (!isLostRace(error)) log.warn("Could not get or write the leader lease", { error });
      return false;
    }
  }

  /** Frees it if it is this process's, `isUnused` agrees, and nobody has written it since before that was asked. */
  async release(signal: AbortSignal, isUnused?: () => Promise<boolean>): Promise<void> {
    const { client, clock } = this.#options;
    await this.#read(signal);
    if (!this.isMine || (await isUnused?.()) === false) return;
    const now = microTime(clock);
    const spec = { holderIdentity: "", leaseDurationSeconds: 1, acquireTime: now, renewTime: now };
    try {
      this.#observe(await client.write(spec, this.#seen, signal));
    } catch (error) {
      // A renewal that the stop cut short may reach the server after the read.
      if (isConflict(error)) return this.release(signal, isUnused);
      throw error;
    }
  }

  /** A fellow holder's write that gets in first serves as well, so any number can share one Lease. */
  async #claimTogether(readAt: number, signal: AbortSignal): Promise<boolean> {
    try {
      return await this.#claim(signal);
    } catch (error) {
      if (!isLostRace(error)) throw error;
    }
    const hasChanged = await this.#read(signal);
    if (!hasChanged || !this.isMine || this.#seenDurationMs() < this.#options.durationMs) return false;
    this.renewedAt = readAt;
    return true;
  }

  async #claim(signal: AbortSignal): Promise<true> {
    const { client, clock, identity, durationMs, isShared } = this.#options;
    const sentAt = clock.now();
    const now = microTime(clock);
    const leaseTransitions = this.#seen === undefined ? 0 : (this.#seen.spec?.leaseTransitions ?? 0) + 1;
    // A fellow holder may rely on a longer duration.
    const promisedMs = isShared && this.isMine ? this.#seenDurationMs() : 0;
    const spec: LeaseSpec = {
      holderIdentity: identity,
      leaseDurationSeconds: Math.ceil(Math.max(durationMs, promisedMs) / 1000),
      renewTime: now,
      ...(!this.isMine && { acquireTime: now, leaseTransitions }),
    };
    this.#observe(await client.write(spec, this.#seen, signal));
    this.renewedAt = sentAt;
    return true;
  }

  async #read(signal: AbortSignal): Promise<boolean> {
    return this.#observe(await this.#options.client.get(signal).catch(ignoreNotFound));
  }

  /** Whether it has changed. */
  #observe(lease: Lease | undefined): boolean {
    const hasChanged = JSON.stringify(lease?.spec) !== JSON.stringify(this.#seen?.spec);
    if (hasChanged) this.#changedAt = this.#options.clock.now();
    this.#seen = lease;
    return hasChanged;
  }

  #isFree(): boolean {
    return !this.rival || this.#options.clock.now() >= this.#changedAt + this.#seenDurationMs();
  }

  #seenDurationMs(): number {
    return (this.#seen?.spec?.leaseDurationSeconds ?? 0) * 1000;
  }
}

function isLostRace(error: unknown): boolean {
  return isConflict(error) || isAlreadyExists(error);
}
