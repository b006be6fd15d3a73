import { isApiError } from "../../runtime/index.js";
import { type Fault, forbidden, stringifyJson, unsupported } from "../../core/index.js";
import type { Call, StreamedReply } from "./call.js";
import { CRDS } from "./crds/crd.js";
import { Feed } from "./feed.js";
import { checkReached, integerParameter, requestedRevision, tooOld } from "./list.js";
import type { ApiObject } from "./objects.js";
import { isTrue } from "./request.js";
import { isInScope, selectorOf } from "./selection.js";
import { checkOptions } from "./status.js";
import { type Change, withRevision } from "./storage.js";
import { view } from "./versions.js";

/** A change still to be converted and selected, a bookmark, or the failure that ends the watch. */
type Pending = Pick<Change, "revision" | "before" | "after"> | { bookmark: ApiObject } | { error: unknown };

/** One open watch. Events queue from the moment it is made, so none is lost before it is read. */
export class Watch implements StreamedReply {
  readonly code = 200;
  readonly feed = new Feed<Pending>();
  readonly text = this.#lines();
  readonly #call: Call;
  readonly #present: (object: ApiObject) => unknown;
  readonly #matches: (object: ApiObject) => boolean;

  constructor(call: Call, present: (object: ApiObject) => unknown) {
    this.#call = call;
    this.#present = present;
    this.#matches = selectorOf(call);
    checkOptions("ListOptions", checkWatchOptions(call.query));
    const revision = requestedRevision(call);
    const timeoutSeconds = integerParameter(call, "timeoutSeconds");
    this.feed.onEnd(call.storage.subscribe((change) => this.#notice(change, revision)));
    if (timeoutSeconds > 0) this.feed.onEnd(call.clock.after(timeoutSeconds * 1000, () => this.#timeOut()));
    try {
      this.#catchUp(revision);
    } catch (error) {
      this.feed.push({ error });
      this.feed.end();
    }
  }

  #notice(change: Change, since: number): void {
    const { resource, catalog } = this.#call;
    if (change.collection === resource.collection && change.revision > since) this.feed.push(change);
    // The server ends the watches of a kind whose definition has changed.
    else if (change.collection === CRDS && !catalog.versionsOf(resource).includes(resource)) this.feed.end();
  }

  #catchUp(since: number): void {
    const { storage, resource, query } = this.#call;
    const streamsList = isTrue(query["sendInitialEvents"]);
    if (streamsList || (since === 0 && query["sendInitialEvents"] === undefined)) {
      checkReached(this.#call, since);
      const { revision } = storage;
      for (const after of storage.list(resource.collection))
        this.feed.push({ revision, before: undefined, after });
      if (streamsList) this.#bookmark({ annotations: { "k8s.io/initial-events-end": "true" } });
    } else if (since > 0) {
      if (since < storage.oldestRevision) throw tooOld(this.#call, since);
      for (const change of storage.changesSince(resource.collection, since)) this.feed.push(change);
    }
  }

  #timeOut(): void {
    this.#bookmark({});
    this.feed.end();
  }

  #bookmark(metadata: ApiObject["metadata"]): void {
    const { resource, storage, query } = this.#call;
    if (!isTrue(query["allowWatchBookmarks"])) return;
    this.feed.push({ bookmark: withRevision({ ...resource.blank(), metadata }, storage.revision) });
  }

  async *#lines(): AsyncGenerator<string, void, undefined> {
    for await (const batch of this.feed.batches()) {
      let text = "";
      try {
        for (const pending of batch) text += await this.#lineOf(pending);
      } catch (error) {
        if (!isApiError(error)) throw error;
        yield text + line("ERROR", error.status);
        return;
      }
      if (text !== "") yield text;
    }
  }

  /** To a watcher, an object that enters its selection is added and one that leaves is deleted. */
  async #lineOf(pending: Pending): Promise<string> {
    if ("error" in pending) throw pending.error;
    if ("bookmark" in pending) return line("BOOKMARK", this.#present(pending.bookmark));
    const [before, after] = [await this.#selected(pending.before), await this.#selected(pending.after)];
    if (after) return line(before ? "MODIFIED" : "ADDED", this.#present(after));
    return before ? line("DELETED", this.#present(withRevision(before, pending.revision))) : "";
  }

  async #selected(stored: ApiObject | undefined): Promise<ApiObject | undefined> {
    const object = stored && isInScope(this.#call, stored) ? await view(this.#call, stored) : undefined;
    return object && this.#matches(object) ? object : undefined;
  }
}

function line(type: string, object: unknown): string {
  return `${stringifyJson({ type, object })}\n`;
}

function checkWatchOptions(query: Call["query"]): Fault[] {
  const match = query["resourceVersionMatch"];
  const faults: Fault[] = [];
  const forbid = (detail: string): number => faults.push(forbidden("resourceVersionMatch", detail));
  if (query["sendInitialEvents"] !== undefined && match !== "NotOlderThan") {
    forbid("sendInitialEvents requires setting resourceVersionMatch to NotOlderThan");
  }
  if (!match) return faults;
  if (query["sendInitialEvents"] === undefined) {
    forbid("resourceVersionMatch is forbidden for watch unless sendInitialEvents is provided");
  }
  if (match !== "NotOlderThan") faults.push(unsupported("resourceVersionMatch", match, ["NotOlderThan"]));
  if (query["continue"]) forbid("resourceVersionMatch is forbidden when continue is provided");
  return faults;
}
