import type { ApiResource, DiscoveryResult } from "../dynamic/resources.js";
import { NoMatchError } from "../dynamic/rest-mapper.js";
import { groupKindOf } from "./object-name.js";

/** A kind's resource in its preferred version, or undefined if it is not served. Throws if discovery cannot tell. */
export function servedAs(
  groupKind: string,
  { resources, failures }: DiscoveryResult,
): ApiResource | undefined {
  const resource = resources.find((one) => groupKindOf(one) === groupKind);
  const unanswered = failures.filter(({ group }) => group === groupKind.split(".").slice(1).join("."));
  if (resource || unanswered.length === 0) return resource;
  throw new NoMatchError(`the objects of ${groupKind} cannot be found`, unanswered);
}
