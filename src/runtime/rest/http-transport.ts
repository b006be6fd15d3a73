import { onAbort } from "../abort.js";
import { Cancellation } from "./cancellation.js";
import { explain, networkError } from "./failures.js";
import type { TransportOptions } from "./options.js";
import { createSender, type Link, type Send } from "./sender.js";
import type { ApiRequest, ApiResponse, ApiStream, Transport } from "./transport.js";
import type { WireResponse } from "./wire.js";

const DONE = { done: true, value: undefined } as const;

/** A transport over any wire. Its state is in `#` fields, so that logging it shows no credential. */
export class HttpTransport implements Transport {
  declare readonly namespace: string;
  declare readonly fieldManager: string | undefined;
  readonly #link: Link;
  readonly #send: Send;
  readonly #calls = new Map<Cancellation, ApiRequest>();
  #closing: Promise<void> | undefined;

  constructor(link: Link, options: TransportOptions) {
    this.namespace = options.namespace || "default";
    this.fieldManager = options.fieldManager;
    this.#link = link;
    this.#send = createSender(link, options);
  }

  async request(request: ApiRequest): Promise<ApiResponse> {
    const [call, end] = this.#begin(request);
    try {
      const { response, body } = await this.#send(request, call, false);
      return { status: response.status, headers: response.headers, body };
    } finally {
      end();
    }
  }

  async stream(request: ApiRequest): Promise<ApiStream> {
    const [call, end] = this.#begin(request);
    try {
      const { response } = await this.#send(request, call, true);
      call.onCancel(end);
      const body = this.#guardChunks(request, call, response, end);
      return { status: response.status, headers: response.headers, body };
    } catch (error) {
      end();
      throw error;
    }
  }

  close(): Promise<void> {
    if (this.#closing) return this.#closing;
    for (const [call, request] of this.#calls) call.cancel(closedError(request));
    this.#link.credentials.close?.();
    return (this.#closing = this.#link.wire.close());
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  #begin(request: ApiRequest): [call: Cancellation, end: () => void] {
    const { signal } = request;
    signal?.throwIfAborted();
    if (this.#closing) throw closedError(request);
    const call = new Cancellation();
    const unfollow = onAbort(signal, () => call.cancel(signal!.reason));
    const end = (): void => {
      unfollow();
      this.#calls.delete(call);
    };
    this.#calls.set(call, request);
    return [call, end];
  }

  /** Not a generator, whose `return` would do nothing before the first read and wait behind a pending one. */
  #guardChunks(
    request: ApiRequest,
    call: Cancellation,
    response: WireResponse,
    end: () => void,
  ): AsyncIterableIterator<Uint8Array> {
    const chunks = response.chunks();
    const iterator: AsyncIterableIterator<Uint8Array> = {
      [Symbol.asyncIterator]: () => iterator,
      next: async () => {
        try {
          const next = await call.race(chunks.next());
          if (next.done) {
            response.onEnd?.();
            end();
          }
          return next;
        } catch (error) {
          if (!call.cancelled) call.cancel(explain(request, this.#link.server.origin, error));
          if (call.reason === DONE) return DONE;
          throw call.reason;
        }
      },
      async return() {
        call.cancel(DONE);
        return DONE;
      },
    };
    return iterator;
  }
}

function closedError(request: ApiRequest): Error {
  return networkError(request, "ERR_TRANSPORT_CLOSED", "the transport is closed");
}
