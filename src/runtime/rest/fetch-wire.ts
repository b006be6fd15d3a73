import type { Cancellation } from "./cancellation.js";
import { ConfigError } from "./errors.js";
import type { RequestHeaders, Wire, WireRequest, WireResponse } from "./wire.js";

type FetchInit = {
  method: string;
  headers: Record<string, string>;
  body: string | null;
  redirect: "manual";
  signal: AbortSignal;
};

/** The part of the standard `fetch` that the transport uses. */
export type Fetch = (url: string, init: FetchInit) => Promise<Response>;

export class FetchWire implements Wire {
  readonly #origin: string;
  readonly #fetch: Fetch;

  constructor(server: URL, fetch: Fetch) {
    this.#origin = server.origin;
    this.#fetch = fetch;
  }

  async send(request: WireRequest, call: Cancellation): Promise<WireResponse> {
    const controller = new AbortController();
    call.onCancel(() => controller.abort());
    // Browsers refuse a fetch that is called as a method of another object.
    const fetch = this.#fetch;
    const response = await fetch(this.#origin + request.target, {
      method: request.method,
      headers: singleValued(request.headers),
      // Typed as text alone, which every platform's declarations of `fetch` accept.
      body: (request.body ?? null) as string | null,
      redirect: "manual",
      signal: controller.signal,
    });
    const headers: Record<string, string> = {};
    response.headers.forEach((value, name) => (headers[name] = value));
    return {
      status: response.status,
      headers,
      text: () => response.text(),
      chunks: () => readChunks(response, call),
    };
  }

  close(): Promise<void> {
    return Promise.resolve();
  }
}

/** `fetch` joins a repeated header with commas, and the server would read two groups as one. */
function singleValued(headers: RequestHeaders): Record<string, string> {
  const single: Record<string, string> = {};
  for (const [name, value] of Object.entries(headers)) {
    if (typeof value !== "string" && value.length > 1) {
      throw new ConfigError(`fetch cannot repeat the ${name} header; give it one value`);
    }
    single[name] = String(value);
  }
  return single;
}

/** Through a reader, because not every browser can iterate a stream. */
function readChunks(response: Response, call: Cancellation): AsyncIterator<Uint8Array> {
  const reader = response.body?.getReader();
  call.onCancel(() => void reader?.cancel().catch(() => undefined));
  return {
    async next() {
      const result = await reader?.read();
      return !result || result.done
        ? { done: true, value: undefined }
        : { value: result.value as Uint8Array };
    },
  };
}
