import { onAbort } from "../abort.js";
import { Cancellation } from "./cancellation.js";
import { NetworkError } from "./errors.js";
import { subjectOf } from "./failures.js";
import type { TransportOptions } from "./options.js";
import { Sender, type Link } from "./sender.js";
import type { ApiRequest, ApiResponse, ApiStream, Transport } from "./transport.js";

interface OpenCall {
  request: ApiRequest;
  unfollow: (() => void) | undefined;
}

/** A transport over any wire. Its state is in `#` fields, so that logging it shows no credential. */
export class HttpTransport implements Transport {
  readonly namespace: string;
  readonly fieldManager: string | undefined;
  readonly #link: Link;
  readonly #sender: Sender;
  readonly #calls = new Map<Cancellation, OpenCall>();
  #closing: Promise<void> | undefined;

  constructor(link: Link, options: TransportOptions) {
    this.namespace = options.namespace || "default";
    this.fieldManager = options.fieldManager;
    this.#link = link;
    this.#sender = new Sender(link, options);
  }

  async request(request: ApiRequest): Promise<ApiResponse> {
    const call = this.#begin(request);
    try {
      const { response, body } = await this.#sender.send(request, call, false);
      return { status: response.status, headers: response.headers, body };
    } finally {
      this.#end(call);
    }
  }

  async stream(request: ApiRequest): Promise<ApiStream> {
    const call = this.#begin(request);
    try {
      const { response } = await this.#sender.send(request, call, true);
      call.onCancel(() => this.#end(call));
      const body = this.#guardChunks(request, call, response.chunks());
      return { status: response.status, headers: response.headers, body };
    } catch (error) {
      this.#end(call);
      throw error;
    }
  }

  close(): Promise<void> {
    if (this.#closing) return this.#closing;
    for (const [call, { request }] of this.#calls) call.cancel(closedError(request));
    this.#link.credentials.close?.();
    this.#closing = this.#link.wire.close();
    return this.#closing;
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  #begin(request: ApiRequest): Cancellation {
    const { signal } = request;
    signal?.throwIfAborted();
    if (this.#closing) throw closedError(request);
    const call = new Cancellation();
    this.#calls.set(call, { request, unfollow: signal && onAbort(signal, () => call.cancel(signal.reason)) });
    return call;
  }

  #end(call: Cancellation): void {
    this.#calls.get(call)?.unfollow?.();
    this.#calls.delete(call);
  }

  /** Not a generator, whose `return` would do nothing before the first read and wait behind a pending one. */
  #guardChunks(
    request: ApiRequest,
    call: Cancellation,
    chunks: AsyncIterator<Uint8Array>,
  ): AsyncIterableIterator<Uint8Array> {
    const done = { done: true, value: undefined } as const;
    const iterator: AsyncIterableIterator<Uint8Array> = {
      [Symbol.asyncIterator]: () => iterator,
      next: async () => {
        try {
          call.throwIfCancelled();
          const next = await call.race(chunks.next());
          if (next.done) this.#end(call);
          return next;
        } catch (error) {
          call.cancel(this.#sender.explain(request, call, error));
          if (call.reason === done) return done;
          throw call.reason;
        }
      },
      return: async () => {
        call.cancel(done);
        return done;
      },
    };
    return iterator;
  }
}

function closedError(request: ApiRequest): NetworkError {
  return new NetworkError(`${subjectOf(request)}: the transport is closed`, {
    code: "ERR_TRANSPORT_CLOSED",
    operation: request.operation,
  });
}
