import type { Cancellation } from "./cancellation.js";
import { ConfigError } from "./errors.js";
import type { RequestHeaders, Wire } from "./wire.js";

type FetchInit = {
  method: string;
  headers: Record<string, string>;
  body: string | null;
  redirect: "manual";
  signal: AbortSignal;
};

/** The part of the standard `fetch` that the transport uses. */
export type Fetch = (url: string, init: FetchInit) => Promise<Response>;

export function fetchWire(server: URL, fetch: Fetch): Wire {
  return {
    async send(request, call) {
      const controller = new AbortController();
      call.onCancel(() => controller.abort());
      const response = await fetch(server.origin + request.target, {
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
    },
    close: async () => {},
  };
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
  const end = { done: true, value: undefined };
  return { next: async () => ((await reader?.read()) ?? end) as IteratorResult<Uint8Array> };
}
