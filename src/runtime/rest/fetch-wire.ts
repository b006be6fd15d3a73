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

export function fetchWire(origin: string, ownFetch: Fetch | undefined): Wire {
  return {
    async send({ method, target, headers, body = null }, call) {
      const controller = new AbortController();
      call.onCancel(() => controller.abort());
      const response = await (ownFetch ?? fetch)(origin + target, {
        method,
        headers: singleValued(headers),
        // Typed as text alone, which every platform's declarations of `fetch` accept.
        body: body as string | null,
        redirect: "manual",
        signal: controller.signal,
      });
      return {
        status: response.status,
        headers: Object.fromEntries(response.headers as unknown as Iterable<[string, string]>),
        text: () => response.text(),
        // Through a reader, because not every browser can iterate a stream.
        chunks() {
          const reader = response.body?.getReader();
          call.onCancel(() => void reader?.cancel().catch(() => {}));
          return {
            next: async () => (reader?.read() ?? { done: true }) as Promise<IteratorResult<Uint8Array>>,
          };
        },
      };
    },
    async close() {},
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
