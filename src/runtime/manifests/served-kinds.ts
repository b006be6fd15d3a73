import type { ApiResource, DiscoveryResult } from "../dynamic/resources.js";
import { NoMatchError } from "../dynamic/rest-mapper.js";

/** A kind's resource in its preferred version, or undefined if it is not served. Throws if discovery cannot tell. */
export function servedAs(
  groupKind: string,
  { resources, failures }: DiscoveryResult,
): ApiResource | undefined {
  const [kind, ...labels] = groupKind.split(".");
  const group = labels.join(".");
  const resource = resources.find((one) => one.kind === kind && one.group === group);
  const unanswered = failures.filter((one) => one.group === group);
  if (resource || unanswered.length === 0) return resource;
  throw new NoMatchError(`the objects of ${groupKind} cannot be found`, unanswered);
}
