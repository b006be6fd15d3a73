import { resourcePath } from "../client/paths.js";
import type { Clock } from "../clock.js";
import type { ListMeta, Status, StoredObject } from "../meta.js";
import { ApiError, describeOperation } from "../rest/errors.js";
import type { Operation, Query, Transport } from "../rest/transport.js";
import { type Connection, type ConnectionOptions, Connector } from "./connection.js";
import type { FieldSetPool } from "./field-set-pool.js";
import type { Filter } from "./filter.js";
import { ListParser } from "./list-parser.js";
import { Watch, type WatchEvent } from "./watch.js";

const EVENT_TYPES: readonly unknown[] = ["ADDED", "MODIFIED", "DELETED"];

export interface Call extends ConnectionOptions {
  readonly query: Query;
}

/** The two requests of one list-and-watch. Both hand over each object as soon as it is whole. */
export class ListWatch {
  readonly #connector: Connector;
  readonly #filter: Filter;
  readonly #namespace: string;
  readonly #path: string;
  readonly #parse: FieldSetPool["parse"];

  constructor(
    transport: Transport,
    clock: Clock,
    filter: Filter,
    namespace: string,
    parse: FieldSetPool["parse"],
  ) {
    this.#parse = parse;
    this.#connector = new Connector(transport, clock);
    this.#filter = filter;
    this.#namespace = namespace;
    this.#path = resourcePath(filter.kind, namespace);
  }

  /** kube-apiserver serves every kind but Events from its watch cache, unless it is told otherwise. */
  get usuallyHasWatchCache(): boolean {
    const { group, plural } = this.#filter.kind;
    return plural !== "events" || (group !== "" && group !== "events.k8s.io");
  }

  /** Reads one page. */
  async list(call: Call, onItem: (object: StoredObject) => void): Promise<Partial<ListMeta>> {
    const parser = new ListParser((items) => this.#parse(items, (parsed) => parsed as unknown[]));
    const decoder = new TextDecoder();
    const connection = await this.#open("list", call);
    for await (const piece of connection.read()) {
      const text = decoder.decode(piece, { stream: true });
      for (const item of this.#parsed("list", () => parser.write(text))) onItem(this.#object("list", item));
    }
    const list = this.#parsed("list", () => parser.end()) as { metadata?: ListMeta; items?: unknown } | null;
    // Taking some other document for an empty list would empty the cache.
    if (list?.items === undefined && !list?.metadata?.resourceVersion)
      throw this.#fault("list", "is not a list");
    return list.metadata ?? {};
  }

  /** Resolves once the server has accepted the watch. The caller must then read it. */
  async watch(call: Call): Promise<Watch> {
    const query = { ...call.query, watch: true, allowWatchBookmarks: true };
    return new Watch(await this.#open("watch", { ...call, query }), (line) => this.#event(line));
  }

  #open(verb: "list" | "watch", call: Call): Promise<Connection> {
    const { labelSelector, fieldSelector, metadataOnly } = this.#filter;
    const shape = verb === "list" ? "PartialObjectMetadataList" : "PartialObjectMetadata";
    const query = { labelSelector, fieldSelector, ...call.query };
    const headers: Record<string, string> = metadataOnly
      ? { accept: `application/json;as=${shape};g=meta.k8s.io;v=v1,application/json` }
      : {};
    return this.#connector.open(
      { method: "GET", path: this.#path, query, headers, operation: this.#operation(verb) },
      call,
    );
  }

  #event(line: string): WatchEvent {
    const event = this.#parsed("watch", () => this.#parse(line, objectOfEvent)) as {
      type?: unknown;
      object?: unknown;
    } | null;
    if (event?.type === "ERROR") throw new ApiError((event.object ?? {}) as Status, this.#operation("watch"));
    if (event?.type === "BOOKMARK" && (event as WatchEvent).object?.metadata) return event as WatchEvent;
    if (event === null || !EVENT_TYPES.includes(event.type))
      throw this.#fault("watch", "is not a watch event");
    event.object = this.#object("watch", event.object);
    return event as WatchEvent;
  }

  #object(verb: string, item: unknown): StoredObject {
    const object = item as StoredObject | null | undefined;
    if (typeof object?.metadata?.name !== "string") throw this.#fault(verb, "holds an object with no name");
    // A server that cannot trim objects sends them whole.
    if (this.#filter.metadataOnly) {
      return { apiVersion: "meta.k8s.io/v1", kind: "PartialObjectMetadata", metadata: object.metadata };
    }
    object.apiVersion ||= this.#filter.kind.apiVersion;
    object.kind ||= this.#filter.kind.kind;
    return object;
  }

  #parsed<Value>(verb: string, parse: () => Value): Value {
    try {
      return parse();
    } catch {
      // The parser's own message quotes the text, which may hold a Secret.
      throw this.#fault(verb, "is not complete JSON");
    }
  }

  #fault(verb: string, fault: string): Error {
    return new Error(`${describeOperation(this.#operation(verb))}: the server's answer ${fault}`);
  }

  #operation(verb: string): Operation {
    const { group, version, plural } = this.#filter.kind;
    return { verb, group, version, resource: plural, namespace: this.#namespace || undefined };
  }
}

function objectOfEvent(event: unknown): unknown[] {
  return [(event as Partial<WatchEvent> | null)?.object];
}
