import type { Clock, ShardRange, Transport } from "../../runtime/index.js";
import type { Logger } from "../logger.js";
import type { EventRecorder } from "../manager/events.js";
import type { Clusters } from "../manager/clusters.js";
import type { Metrics } from "../manager/metrics.js";
import type { OwnWrites } from "./own-writes.js";
import type { Source } from "./sources.js";
import type { ControllerOptions, GoneHandler, Reconciler } from "./types.js";

/** What a manager gives its controllers. */
export interface ControllerHost {
  readonly name: string;
  readonly transport: Transport;
  readonly clusters: Clusters;
  readonly shard: ShardRange | undefined;
  /** The namespace and name of the manager's Lease, which all its shards and replicas share. */
  readonly lease: string | undefined;
  readonly ownWrites: OwnWrites;
  readonly events: EventRecorder;
  readonly metrics: Metrics;
  readonly log: Logger;
  readonly clock: Clock;
}

/** What a builder has collected. */
export interface ControllerSpec extends ControllerOptions {
  readonly name: string;
  readonly primary: Source;
  readonly others: readonly Source[];
  readonly reconciler: Reconciler;
  readonly finalizer?: { readonly name: string; readonly cleanUp: Reconciler };
  readonly whenGone?: GoneHandler;
}
