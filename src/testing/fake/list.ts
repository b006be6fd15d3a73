import { type Fault, forbidden, type ListMeta, type ObjectList, unsupported } from "../../core/index.js";
import type { ApiError } from "../../runtime/index.js";
import type { Call } from "./call.js";
import type { ApiObject } from "./objects.js";
import { isInScope, selectorOf } from "./selection.js";
import { shardSelectorOf } from "./shards.js";
import { checkOptions, failure } from "./status.js";
import { keyOf } from "./storage.js";
import { view } from "./versions.js";

interface Position {
  revision: number;
  /** The key of the last object already returned. */
  after: string;
}

export async function list(call: Call): Promise<ObjectList<ApiObject>> {
  const { resource, storage, query } = call;
  const matches = selectorOf(call);
  checkOptions("ListOptions", checkListOptions(query));
  const { revision, after } = startOf(call);
  // The watch cache, which serves resourceVersion 0, does not page.
  const limit =
    (query["resourceVersion"] === "0" && after === "" ? 0 : integerParameter(call, "limit")) || Infinity;
  const rest = storage
    .list(resource.collection, revision)
    .filter((object) => isInScope(call, object) && keyOf(object.metadata) > after);
  const items: ApiObject[] = [];
  let read = 0;
  while (read < rest.length && items.length !== limit) {
    const object = await view(call, rest[read++]!);
    if (matches(object)) items.push(object);
  }
  const metadata: ListMeta = { resourceVersion: String(revision) };
  if (!resource.descriptor.builtin) metadata.continue = "";
  if (read < rest.length) {
    const next: Position = { revision, after: keyOf(rest[read - 1]!.metadata) };
    metadata.continue = Buffer.from(JSON.stringify(next)).toString("base64url");
    if (!query["labelSelector"] && !query["fieldSelector"] && !shardSelectorOf(call))
      metadata.remainingItemCount = rest.length - read;
  }
  return { apiVersion: resource.descriptor.apiVersion, kind: resource.descriptor.listKind, metadata, items };
}

function checkListOptions(query: Call["query"]): Fault[] {
  const { resourceVersion, resourceVersionMatch: match } = query;
  const faults: Fault[] = [];
  const forbid = (when: string): number =>
    faults.push(forbidden("resourceVersionMatch", `resourceVersionMatch is forbidden ${when}`));
  if (match) {
    if (!resourceVersion) forbid("unless resourceVersion is provided");
    if (query["continue"]) forbid("when continue is provided");
    if (match === "Exact" && resourceVersion === "0") forbid('as "Exact" for resourceVersion "0"');
    if (match !== "Exact" && match !== "NotOlderThan") {
      faults.push(unsupported("resourceVersionMatch", match, ["Exact", "NotOlderThan", ""]));
    }
  }
  if (query["sendInitialEvents"] !== undefined) {
    faults.push(forbidden("sendInitialEvents", "sendInitialEvents is forbidden for list"));
  }
  return faults;
}

function startOf(call: Call): Position {
  const { storage, query } = call;
  const requested = requestedRevision(call);
  if (query["continue"]) {
    if (requested > 0) throw failure(400, "specifying resource version is not allowed when using continue");
    const position = readToken(query["continue"]);
    if (position.revision >= storage.oldestRevision) return position;
    throw failure(410, "The provided continue parameter is too old to display a consistent list result.");
  }
  checkReached(call, requested);
  const match = query["resourceVersionMatch"];
  const isExact = match === "Exact" || (!match && requested > 0 && integerParameter(call, "limit") > 0);
  if (isExact && requested < storage.oldestRevision) throw tooOld(call, requested);
  return { revision: isExact ? requested : storage.revision, after: "" };
}

function readToken(token: string): Position {
  try {
    const { revision, after } = JSON.parse(Buffer.from(token, "base64url").toString()) as Partial<Position>;
    if (typeof revision === "number" && typeof after === "string") return { revision, after };
  } catch {
    // Refused below, like a token of the wrong shape.
  }
  throw failure(400, "invalid continue token");
}

/** 0 if the call names none. */
export function requestedRevision({ query }: Call): number {
  const text = query["resourceVersion"] ?? "";
  if (/^\d*$/.test(text)) return Number(text);
  throw failure(400, `invalid resource version: ${JSON.stringify(text)} is not a number`);
}

export function checkReached({ storage }: Call, revision: number): void {
  if (revision <= storage.revision) return;
  const causes = [{ reason: "ResourceVersionTooLarge", message: "Too large resource version" }];
  const message = `Timeout: Too large resource version: ${revision}, current: ${storage.revision}`;
  throw failure(504, message, { details: { causes, retryAfterSeconds: 1 } });
}

export function tooOld({ storage }: Call, revision: number): ApiError {
  return failure(410, `too old resource version: ${revision} (${storage.oldestRevision})`);
}

/** 0 if the call does not have it. */
export function integerParameter({ query }: Call, name: string): number {
  const text = query[name] ?? "0";
  if (/^[+-]?\d+$/.test(text)) return Number(text);
  throw failure(400, `${name} must be an integer, not ${JSON.stringify(text)}`);
}
