import type { Fault } from "../../core/index.js";
import type { ApiObject } from "./objects.js";
import type { Storage } from "./storage.js";

/** How one kind departs from what all kinds do. The hooks change the object that they are given. */
export interface Strategy {
  /** The part of an object whose change raises its generation. Absent if the kind has no generation. */
  desiredState?: (object: ApiObject) => unknown;
  /** Whether an update may leave out the resourceVersion. */
  unconditionalUpdate?: boolean;
  createOnUpdate?: boolean;
  /** Whether a create keeps the status that it is given, despite a status subresource. */
  createsStatus?: boolean;
  /** Whether a delete answers with the object instead of a Status. */
  returnsDeleted?: boolean;
  /** `none` means that the propagation policy is ignored. */
  propagation?: "Orphan" | "none";
  /** What a write to the status leaves as it was, besides `spec`. */
  keptByStatus?: readonly (readonly string[])[];
  /** Names what storing such an object would set in motion, if the fake lacks it. */
  unmodelled?: string;
  /** The seconds that an object lingers after a delete. Absent if the kind never does. */
  gracePeriod?: (object: ApiObject, requested: number | undefined) => number;
  /** For the kinds whose deletion has no grace period and no new generation. It runs once the time is set. */
  beginDeletion?: (object: ApiObject) => void;
  /** Runs once defaults are in and the owners of fields are recorded. */
  prepare?: (object: ApiObject, old: ApiObject | undefined, storage: Storage) => void;
  /** The same, for a write to the status. */
  prepareStatus?: (object: ApiObject, old: ApiObject) => void;
  /** What it takes a cluster to know. The other rules are shared with `kgen validate`. */
  check?: (object: ApiObject, old: ApiObject | undefined) => Fault[];
}

export const CUSTOM_STRATEGY: Strategy = {
  desiredState: ({ metadata: _metadata, ...rest }) => rest,
};
