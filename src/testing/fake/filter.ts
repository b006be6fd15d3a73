import { checkOptions } from "../../core/index.js";
import { type RecordedRequest, VERBS } from "./request.js";

const KEYS = ["verb", "group", "version", "resource", "subresource", "namespace", "name"] as const;

/** Picks requests. Each field that is given must equal the request's. */
export type RequestFilter = Partial<Pick<RecordedRequest, (typeof KEYS)[number]>>;

export function matchesFilter(request: RecordedRequest, filter: RequestFilter): boolean {
  return KEYS.every((key) => filter[key] === undefined || filter[key] === request[key]);
}

/** A misspelt key would pick every request, and a misspelt value none, so that a test passes for the wrong reason. */
export function checkFilter(subject: string, filter: RequestFilter, otherKeys: readonly string[] = []): void {
  checkOptions(subject, filter, [...KEYS, ...otherKeys]);
  const { verb, resource = "" } = filter;
  const starred = KEYS.find((key) => filter[key] === "*");
  if (starred) throw new TypeError(`${subject}: "*" is no wildcard; leave ${starred} out to pick any`);
  if (verb !== undefined && !VERBS.includes(verb))
    throw new TypeError(`${subject}: there is no verb "${verb}"; it takes ${VERBS.join(", ")}`);
  if (/[^a-z\d-]/.test(resource)) {
    throw new TypeError(
      `${subject}: the resource "${resource}" must be a plural in lower case; give any group or subresource apart`,
    );
  }
}
