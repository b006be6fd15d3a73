import {
  type Clock,
  dynamicResourceClient,
  type DynamicResourceClient,
  type RequestOptions,
  type Transport,
} from "../../runtime/index.js";
import type { ObjectMeta } from "../../core/index.js";

export interface LeaseSpec {
  holderIdentity?: string | undefined;
  leaseDurationSeconds?: number | undefined;
  acquireTime?: string | undefined;
  renewTime?: string | undefined;
  leaseTransitions?: number | undefined;
}

/** As much of a `coordination.k8s.io/v1` Lease as an election needs. */
export interface Lease {
  metadata: ObjectMeta;
  spec?: LeaseSpec | undefined;
}

const LEASES = { group: "coordination.k8s.io", version: "v1", resource: "leases" };

export class LeaseClient {
  readonly #leases: DynamicResourceClient;
  readonly #name: string;
  readonly #timeoutMs: number;

  constructor(transport: Transport, namespace: string, name: string, timeoutMs: number) {
    this.#leases = dynamicResourceClient(transport, LEASES, namespace);
    this.#name = name;
    this.#timeoutMs = timeoutMs;
  }

  get(signal: AbortSignal): Promise<Lease> {
    return this.#leases.get(this.#name, this.#options(signal));
  }

  /** Fails with a 409 unless the server still has `over`, or still has no lease. */
  write(spec: LeaseSpec, over: Lease | undefined, signal: AbortSignal): Promise<Lease> {
    const metadata = over?.metadata ?? { name: this.#name };
    const lease = { kind: "Lease", metadata, spec: { ...over?.spec, ...spec } };
    const options = this.#options(signal);
    return over === undefined ? this.#leases.create(lease, options) : this.#leases.update(lease, options);
  }

  /** Urgent, or the leader's own traffic could cost it the lease. */
  #options(signal: AbortSignal): RequestOptions {
    return { signal, timeoutMs: this.#timeoutMs, urgent: true };
  }
}

/** The server takes exactly six decimals. */
export function microTime(clock: Clock): string {
  return new Date(clock.now()).toISOString().replace("Z", "000Z");
}
