import { checkOptions } from "../../core/index.js";
import { type RecordedRequest, VERBS } from "./request.js";

const KEYS = ["verb", "group", "version", "resource", "subresource", "namespace", "name"] as const;

/** Picks requests. Each field that is given must equal the request's. */
export type RequestFilter = Partial<
  Pick<RecordedRequest, "verb" | "group" | "version" | "resource" | "subresource" | "namespace" | "name">
>;

export function matchesFilter(request: RecordedRequest, filter: RequestFilter): boolean {
  return KEYS.every((key) => filter[key] === undefined || filter[key] === request[key]);
}

/** A misspelt key would pick every request, and a misspelt verb none, so that a test passes for the wrong reason. */
export function checkFilter(subject: string, filter: RequestFilter, otherKeys: readonly string[] = []): void {
  checkOptions(subject, filter, [...KEYS, ...otherKeys]);
  if (filter.verb === undefined || VERBS.includes(filter.verb)) return;
  throw new TypeError(`${subject}: there is no verb "${filter.verb}"; it takes ${VERBS.join(", ")}`);
}
