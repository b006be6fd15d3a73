import { pascalCase } from "../../common/identifiers.js";
import type { Method, Subresources, Verb } from "../model.js";

/** client-go's names, by verb and subresource, where the general rule would give another. */
const NAMES: Readonly<Record<string, string>> = {
  "create eviction": "evict",
  "create binding": "bind",
  "update finalize": "finalize",
  "stream log": "logs",
  "update ephemeralcontainers": "updateEphemeralContainers",
  "patch ephemeralcontainers": "patchEphemeralContainers",
};

/** These answer with a Status, though OpenAPI says that they echo the request. */
const ANSWERED_WITH_STATUS = new Set(["evict", "bind"]);

/** The client method for a verb on a subresource. Its name and reply are the same from every source. */
export function subresourceMethod(
  verb: Method["verb"],
  subresource: string,
  { input, result }: Pick<Method, "input" | "result"> = {},
): Method {
  const name = NAMES[`${verb} ${subresource}`] ?? `${verb}${pascalCase(subresource)}`;
  return { name, verb, subresource, input, result: ANSWERED_WITH_STATUS.has(name) ? "Status" : result };
}

const CLIENT_VERBS: readonly (readonly [Verb, string])[] = [
  ["create", "create"],
  ["get", "get"],
  ["list", "list"],
  ["watch", "watch"],
  ["update", "update"],
  ["patch", "patch"],
  ["apply", "patch"],
  ["delete", "delete"],
  ["deleteCollection", "deletecollection"],
];

/** Turns discovery's verbs into a kind's; undefined if it has them all. */
export function clientVerbs(served: readonly string[], { status, scale }: Subresources): Verb[] | undefined {
  const verbs = CLIENT_VERBS.filter(([, needed]) => served.includes(needed)).map(([verb]) => verb);
  if (verbs.length === CLIENT_VERBS.length) return undefined;
  if (status === true) verbs.push("updateStatus", "applyStatus");
  if (scale !== undefined) verbs.push("getScale", "updateScale", "applyScale");
  return verbs;
}
