import { onAbort } from "../abort.js";
import type { RequestOptions } from "../client/options.js";
import { Cancellation } from "../rest/cancellation.js";
import { brand, hasBrand } from "../rest/errors.js";
import type { Transport } from "../rest/transport.js";
import { Discovery } from "./discovery.js";
import { inPreferredVersions, matchName } from "./matching.js";
import { apiVersionOf } from "../../core/index.js";
import type { ApiResource, DiscoveryFailure, DiscoveryResult } from "./resources.js";

type MapperOptions = Pick<RequestOptions, "signal">;
type Search = (resources: readonly ApiResource[]) => ApiResource | undefined;

/** Not an `ApiError`, so that code which ignores a missing object does not also ignore a missing CRD. */
export class NoMatchError extends Error {
  /** The group versions that could not be searched. */
  readonly failures: readonly DiscoveryFailure[];

  constructor(message: string, failures: readonly DiscoveryFailure[]) {
    const unsearched = failures.map(apiVersionOf).join(", ");
    super(unsearched ? `${message} (${unsearched} did not answer)` : message);
    this.failures = failures;
    brand(this, "NoMatchError");
  }
}

/** The server has no such kind or resource. */
export function isNoMatch(error: unknown): error is NoMatchError {
  return hasBrand(error, "NoMatchError");
}

/** Finds resources by name or kind. It keeps what discovery said, and asks again before it reports a miss. */
export class RESTMapper {
  readonly #discovery: Pick<Discovery, "discover">;
  #known: DiscoveryResult | undefined;
  #running: Promise<DiscoveryResult> | undefined;

  constructor(source: Transport | Pick<Discovery, "discover">) {
    this.#discovery = "discover" in source ? source : new Discovery(source);
  }

  /** Takes what kubectl takes: `deployments`, `deployment`, `Deployment`, `deploy`, `deployments.v1.apps`. */
  resolve(name: string, options: MapperOptions = {}): Promise<ApiResource> {
    const miss = `the server has no resource type ${JSON.stringify(name)}`;
    return this.#find((resources) => matchName(resources, name), miss, options);
  }

  /** The resource of a manifest, by its exact apiVersion and kind. */
  resourceFor(
    { apiVersion, kind }: { readonly apiVersion: string; readonly kind: string },
    options: MapperOptions = {},
  ): Promise<ApiResource> {
    const miss = `the server has no kind ${JSON.stringify(kind)} in ${JSON.stringify(apiVersion)}; is its CRD installed?`;
    const search: Search = (resources) =>
      resources.find((one) => one.apiVersion === apiVersion && one.kind === kind);
    return this.#find(search, miss, options);
  }

  /** Each resource in its preferred version, as `kubectl api-resources` lists them, or those of a category. */
  async resources(options: MapperOptions & { category?: string | undefined } = {}): Promise<ApiResource[]> {
    const { category, signal } = options;
    if (this.#running) await unlessAborted(this.#running, signal);
    const { resources } = await unlessAborted(this.#refresh(), signal);
    return inPreferredVersions(resources).filter(
      (one) => category === undefined || one.categories.includes(category),
    );
  }

  /** Forgets everything. Call it after a CRD is deleted or its versions change. */
  reset(): void {
    this.#known = undefined;
  }

  async #find(search: Search, miss: string, { signal }: MapperOptions): Promise<ApiResource> {
    signal?.throwIfAborted();
    const remembered = this.#known && search(this.#known.resources);
    if (remembered) return remembered;
    // A discovery that is under way may predate the caller's CRD, so it can give a match but not a miss.
    const underWay = this.#running && search((await unlessAborted(this.#running, signal)).resources);
    if (underWay) return underWay;
    const { resources, failures } = await unlessAborted(this.#refresh(), signal);
    const found = search(resources);
    if (!found) throw new NoMatchError(miss, failures);
    return found;
  }

  #refresh(): Promise<DiscoveryResult> {
    this.#running ??= this.#discovery
      .discover()
      .then((result) => (this.#known = result))
      .finally(() => (this.#running = undefined));
    return this.#running;
  }
}

/** Stops one caller's wait, and leaves the work to the others who share it. */
function unlessAborted<T>(work: Promise<T>, signal: AbortSignal | undefined): Promise<T> {
  const wait = new Cancellation();
  const giveUp = (): void => wait.cancel(signal?.reason);
  if (signal?.aborted) giveUp();
  return wait.race(work).finally(onAbort(signal, giveUp));
}
