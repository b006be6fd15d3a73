import type { Cached, InformerEvent } from "../../runtime/index.js";
import { isEqual } from "../../core/index.js";

/** Decides whether an event causes a reconcile. A resync is shown to it as an add. */
export type Predicate<Item = Cached> = (event: InformerEvent<Item>) => boolean;

/** Generic, so that beside it in `anyOf` an inline predicate still sees the kind's own fields. */
type MetadataPredicate = <Item extends Cached>(event: InformerEvent<Item>) => boolean;

/**
 * Drops updates of the status or the metadata alone, but not the start of a deletion. Kinds that keep no
 * generation, such as ConfigMap, pass every update.
 */
export const generationChanged: MetadataPredicate = changeOf(
  ({ generation, resourceVersion, deletionTimestamp }) => [generation ?? resourceVersion, deletionTimestamp],
);

/** Drops updates that leave the labels as they were. */
export const labelsChanged: MetadataPredicate = changeOf(({ labels }) => labels ?? {});

/** Drops updates that leave the annotations as they were. */
export const annotationsChanged: MetadataPredicate = changeOf(({ annotations }) => annotations ?? {});

/** Passes what at least one of the predicates passes. */
export function anyOf<Item extends Cached = Cached>(
  ...predicates: readonly Predicate<Item>[]
): Predicate<Item> {
  return (event) => predicates.some((predicate) => predicate(event));
}

function changeOf(part: (metadata: Cached["metadata"]) => unknown): MetadataPredicate {
  return (event) => {
    if (event.type !== "update") return true;
    const [before, after] = [event.old.metadata, event.object.metadata];
    // A deletion and a creation that the watch missed arrive as one update.
    return before.uid !== after.uid || !isEqual(part(before), part(after));
  };
}
