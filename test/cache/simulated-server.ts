import { type ApiRequest, type ApiStream, labelMatcher, type Transport } from "kgen/runtime";
import { ApiError, NetworkError } from "../../src/runtime/rest/errors.js";
import type { ManualClock } from "../support/manual-clock.js";

/** One response body, which the server writes and can cut off or mute. */
class Connection {
  isMuted = false;
  readonly #chunks: Uint8Array[] = [];
  #ending: { error?: unknown } | undefined;
  #wake = () => {};

  constructor(readonly chunkBytes: () => number) {}

  write(text: string) {
    if (this.isMuted || this.#ending) return;
    for (let bytes = Buffer.from(text); bytes.length > 0;) {
      const size = this.chunkBytes();
      this.#chunks.push(bytes.subarray(0, size));
      bytes = bytes.subarray(size);
    }
    this.#wake();
  }

  send(type: string, object: unknown) {
    this.write(`${JSON.stringify({ type, object })}\n`);
  }

  end() {
    if (!this.isMuted) this.#ending ??= {};
    this.#wake();
  }

  /** Loses the second half of whatever is still in flight. */
  fail(error: unknown) {
    this.#chunks.length >>= 1;
    this.#ending = { error };
    this.#wake();
  }

  async *read(onClose: () => void) {
    try {
      for (;;) {
        while (this.#chunks.length > 0) yield* this.#chunks.splice(0, 1);
        if (this.#ending?.error) throw this.#ending.error;
        if (this.#ending) return;
        await new Promise<void>((resolve) => (this.#wake = resolve));
      }
    } finally {
      onClose();
    }
  }
}

interface Change {
  version: number;
  old: any;
  object: any;
  isDeletion: boolean;
}

/** The list and watch half of an API server for one kind, in memory and on a manual clock, with faults. */
export class SimulatedServer implements Transport {
  readonly namespace = "default";
  readonly fieldManager = undefined;
  readonly objects = new Map<string, any>();
  readonly requests: (ApiRequest & { query: any; at: number })[] = [];
  readonly connections = new Map<Connection, ((change: Change) => void) | undefined>();
  streaming: "works" | "fails" | "refused" | "ignored" = "works";
  ignoresLimit = false;
  sendsBookmarks = true;
  /** False while the idle connection that would carry them is dead. */
  answersProbes = true;
  readonly probes: string[] = [];
  chunkBytes = () => 1 << 20;
  /** Sees each request first. It may throw, or return a body to send instead. */
  intercept: ((request: ApiRequest & { query: any }) => string | void) | undefined;
  #version = 100;
  #compactedAt = 0;
  readonly #history: Change[] = [];
  readonly #snapshots: { version: number; items: any[] }[] = [];

  constructor(readonly clock: ManualClock) {}

  put(key: string, fields: any = {}) {
    const [name, namespace] = key.split("/").reverse();
    const old = this.objects.get(key);
    const version = ++this.#version;
    const identity = {
      name,
      namespace,
      uid: old?.metadata.uid ?? `uid-${version}`,
      resourceVersion: `${version}`,
    };
    const metadata = { ...fields.metadata, ...identity };
    const object = { apiVersion: "farm.example.com/v1", kind: "Manor", spec: {}, ...fields, metadata };
    this.objects.set(key, object);
    this.#record({ version, old, object, isDeletion: false });
    return object;
  }

  delete(key: string) {
    const old = this.objects.get(key);
    if (!this.objects.delete(key)) return;
    const version = ++this.#version;
    const object = { ...old, metadata: { ...old.metadata, resourceVersion: `${version}` } };
    this.#record({ version, old, object, isDeletion: true });
  }

  /** Returns a function that takes the server back to this moment, and cuts its connections. */
  backUp() {
    const [objects, version, changes] = [[...this.objects], this.#version, this.#history.length];
    return () => {
      this.reset();
      this.objects.clear();
      for (const [key, object] of objects) this.objects.set(key, object);
      this.#version = version;
      this.#history.length = changes;
    };
  }

  compact() {
    this.#compactedAt = ++this.#version;
  }

  reset() {
    for (const connection of this.connections.keys()) connection.fail(networkError("ECONNRESET"));
  }

  blackHole() {
    for (const connection of this.connections.keys()) connection.isMuted = true;
    this.answersProbes = false;
  }

  endWatches(lastWords = "") {
    for (const [connection, watcher] of this.connections) {
      if (watcher === undefined) continue;
      connection.write(lastWords);
      connection.end();
    }
  }

  /** What each request so far was: `stream`, `list` or `watch`. */
  get verbs() {
    return this.requests.map(({ query }) =>
      query.sendInitialEvents ? "stream" : query.watch ? "watch" : "list",
    );
  }

  async stream(given: ApiRequest): Promise<ApiStream> {
    const request = { ...given, query: given.query as any, at: this.clock.now() };
    request.signal?.throwIfAborted();
    this.requests.push(request);
    if (request.newConnection) this.answersProbes = true;
    const connection = new Connection(this.chunkBytes);
    const canned = this.intercept?.(request);
    let watcher;
    let cancelTimeout = () => {};
    if (canned === undefined && request.query.watch) {
      watcher = this.#watch(request, connection);
      cancelTimeout = this.clock.after(request.query.timeoutSeconds * 1000, () => {
        if (this.sendsBookmarks)
          connection.send("BOOKMARK", { metadata: { resourceVersion: `${this.#version}` } });
        connection.end();
      });
    } else {
      connection.write(canned ?? JSON.stringify(this.#list(request)));
      connection.end();
    }
    this.connections.set(connection, watcher);
    request.signal?.addEventListener("abort", () => connection.fail(request.signal?.reason));
    const body = connection.read(() => {
      this.connections.delete(connection);
      cancelTimeout();
    });
    return { status: 200, headers: {}, body };
  }

  /** Informers stream everything but their probes. */
  async request({ path, signal }: ApiRequest) {
    this.probes.push(path);
    if (!this.answersProbes) await new Promise((_, reject) => signal?.addEventListener("abort", reject));
    return { status: 200, headers: {}, body: {} };
  }

  async close() {
    const error = networkError("ERR_TRANSPORT_CLOSED");
    this.intercept = () => {
      throw error;
    };
    for (const connection of this.connections.keys()) connection.fail(error);
  }

  [Symbol.asyncDispose]() {
    return this.close();
  }

  #record(change: Change) {
    this.#history.push(change);
    for (const watcher of this.connections.values()) watcher?.(change);
  }

  #list(request: ApiRequest & { query: any }) {
    const { limit, continue: token } = request.query;
    if (!token) {
      const items = [...this.objects.values()].filter(selectorOf(request));
      this.#snapshots.push({ version: this.#version, items });
    }
    const [id, start] = token ? token.split(":").map(Number) : [this.#snapshots.length - 1, 0];
    const { version, items } = this.#snapshots[id]!;
    if (version < this.#compactedAt) throw apiError(410, "Expired");
    const end = limit && !this.ignoresLimit ? start + limit : items.length;
    return {
      // As for built-in kinds, the items say nothing of their type.
      items: items.slice(start, end).map(({ apiVersion: _apiVersion, kind: _kind, ...item }) => item),
      metadata: { resourceVersion: `${version}`, continue: end < items.length ? `${id}:${end}` : "" },
    };
  }

  #watch(request: ApiRequest & { query: any }, connection: Connection) {
    const selects = selectorOf(request);
    const watcher = ({ old, object, isDeletion }: Change) => {
      const [was, is] = [old && selects(old), !isDeletion && selects(object)];
      if (was || is) connection.send(!is ? "DELETED" : was ? "MODIFIED" : "ADDED", object);
    };
    const refuse = (code: number, reason: string) => {
      connection.send("ERROR", { code, reason });
      connection.end();
      return undefined;
    };
    if (!request.query.sendInitialEvents) {
      const from = Number(request.query.resourceVersion);
      if (from < this.#compactedAt) return refuse(410, "Expired");
      this.#history.filter((change) => change.version > from).forEach(watcher);
      return watcher;
    }
    if (this.streaming === "refused") throw apiError(422, "Invalid");
    if (this.streaming === "fails") return refuse(500, "InternalError");
    for (const object of this.objects.values()) if (selects(object)) connection.send("ADDED", object);
    if (this.streaming === "works") {
      const annotations = { "k8s.io/initial-events-end": "true" };
      connection.send("BOOKMARK", { metadata: { resourceVersion: `${this.#version}`, annotations } });
    }
    return watcher;
  }
}

function selectorOf({ path, query }: ApiRequest & { query: any }) {
  const namespace = /\/namespaces\/([^/]+)/.exec(path)?.[1];
  const matches = labelMatcher(query.labelSelector);
  return ({ metadata }: any) => (!namespace || metadata.namespace === namespace) && matches(metadata.labels);
}

export function apiError(code: number, reason: string, details?: object) {
  return new ApiError({ code, reason, message: reason, details });
}

export function networkError(code: string) {
  return new NetworkError(code, { code });
}
