import { resourcePath } from "../client/paths.js";
import type { Clock } from "../clock.js";
import { type ListMeta, parseJson, type Status, type StoredObject } from "../../core/index.js";
import { ApiError, describeOperation, isNotFound } from "../rest/errors.js";
import type { Operation, Query, Transport } from "../rest/transport.js";
import { type Connection, type ConnectionOptions, Connector } from "./connection.js";
import type { Filter } from "./filter.js";
import { metadataOf } from "./objects.js";
import { Pacer } from "./pacer.js";
import { isLeftOut } from "./served.js";
import { Watch, type WatchEvent } from "./watch.js";

const EVENT_TYPES: readonly unknown[] = ["ADDED", "MODIFIED", "DELETED"];
/** V8 makes no string of 512 MiB. */
const LONGEST_PAGE_MIB = 500;

export interface Call extends ConnectionOptions {
  readonly query: Query;
}

/** The Accept header that asks for objects' metadata alone. */
export function acceptMetadata(verb: "list" | "watch"): string {
  const shape = verb === "list" ? "PartialObjectMetadataList" : "PartialObjectMetadata";
  return `application/json;as=${shape};g=meta.k8s.io;v=v1,application/json`;
}

/** The two requests of one list-and-watch. */
export class ListWatch {
  readonly #transport: Transport;
  readonly #connector: Connector;
  readonly #filter: Filter;
  readonly #namespace: string;
  readonly #path: string;

  constructor(transport: Transport, clock: Clock, filter: Filter, namespace: string) {
    this.#transport = transport;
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

  /** Whether the failure may only mean that an optional kind is not installed. */
  mayBeMissing(error: unknown): boolean {
    return this.#filter.optional && isNotFound(error);
  }

  isMissing(signal: AbortSignal, timeoutMs: number): Promise<boolean> {
    return isLeftOut(this.#transport, this.#filter.kind, { signal, timeoutMs });
  }

  /** Reads one page. */
  async list(call: Call, onItem: (object: StoredObject) => void): Promise<Partial<ListMeta>> {
    const text = await this.#readText(await this.#open("list", call));
    const list = this.#parse("list", text) as { metadata?: ListMeta; items?: unknown } | null;
    const items = list?.items ?? [];
    // Taking some other document for an empty list would empty the cache.
    if (!Array.isArray(items) || (list?.items === undefined && !list?.metadata?.resourceVersion))
      throw this.#fault("list", "is not a list");
    const pacer = new Pacer();
    for (const item of items) {
      onItem(this.#object("list", item));
      if (pacer.isDue()) await pacer.giveWay();
    }
    call.signal.throwIfAborted();
    return list.metadata ?? {};
  }

  /** Resolves once the server has accepted the watch. The caller must then read it. */
  async watch(call: Call): Promise<Watch> {
    const query = { ...call.query, watch: true, allowWatchBookmarks: true };
    const connection = await this.#open("watch", { ...call, query });
    return new Watch(connection, this.#operation("watch"), (line) => this.#event(line));
  }

  async #readText(connection: Connection): Promise<string> {
    const decoder = new TextDecoder();
    let text = "";
    for await (const piece of connection.read()) {
      text += decoder.decode(piece, { stream: true });
      if (text.length > LONGEST_PAGE_MIB * 2 ** 20)
        throw this.#fault("list", `is longer than ${LONGEST_PAGE_MIB} MiB; set a smaller pageSize`);
    }
    return text;
  }

  #open(verb: "list" | "watch", call: Call): Promise<Connection> {
    const { labelSelector, fieldSelector, metadataOnly, shard } = this.#filter;
    const query = { labelSelector, fieldSelector, shardSelector: shard?.selector, ...call.query };
    const headers: Record<string, string> = metadataOnly ? { accept: acceptMetadata(verb) } : {};
    return this.#connector.open(
      { method: "GET", path: this.#path, query, headers, operation: this.#operation(verb) },
      call,
    );
  }

  #event(line: string): WatchEvent {
    const event = this.#parse("watch", line) as {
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
    if (this.#filter.metadataOnly) return metadataOf(object);
    object.apiVersion ||= this.#filter.kind.apiVersion;
    object.kind ||= this.#filter.kind.kind;
    return object;
  }

  #parse(verb: string, text: string): unknown {
    try {
      return parseJson(text);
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
