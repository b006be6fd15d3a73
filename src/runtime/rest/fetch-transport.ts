import { checkOptions } from "../../core/index.js";
import { tokenCredentials } from "./auth/token.js";
import { browserWire } from "./browser-wire.js";
import { ConfigError } from "./errors.js";
import { fetchWire, type Fetch } from "./fetch-wire.js";
import { basicFromUrl } from "./headers.js";
import { HttpTransport } from "./http-transport.js";
import { type TokenSource, TRANSPORT_OPTIONS, type TransportOptions } from "./options.js";
import type { Transport } from "./transport.js";
import { parseServerUrl } from "./url.js";

export interface FetchTransportOptions extends TransportOptions {
  /** The server's URL, which may have a path. In a browser, a path alone is taken from the page's origin. */
  server: string;
  token?: TokenSource | undefined;
  /**
   * Wrap it to add options of the platform, such as `credentials: "include"`. Watches then use it too, and no
   * WebSocket. Default: the global one.
   */
  fetch?: Fetch | undefined;
}

/** Lets `KubernetesProvider` tell that two transports are alike. A wrapper is not in it, and so is like no other. */
export const madeFrom = new WeakMap<Transport, FetchTransportOptions>();

/**
 * A transport on the standard `fetch`, for browsers, Deno, Bun and edge workers. It reads no file and no
 * environment, and leaves TLS and proxies to the platform. In a browser it watches over WebSocket.
 */
export function createFetchTransport(options: FetchTransportOptions): Transport {
  checkOptions("createFetchTransport", options, ["server", "token", "fetch", ...TRANSPORT_OPTIONS]);
  const page = (globalThis as { location?: { origin: string } }).location?.origin;
  const isPath = options.server.startsWith("/");
  // A sandboxed frame's origin is "null", which a default scheme would turn into a host.
  const server = isPath
    ? parseServerUrl((page ?? "http://localhost") + options.server)
    : parseServerUrl(options.server, "https");
  // A server that renders a page may make its transport, but has no origin to send to.
  const plain = fetchWire(server.origin, isPath && !page ? refusePath : options.fetch);
  const wire = page && !("Deno" in globalThis) ? browserWire(plain, server.origin, page, options) : plain;
  const transport = new HttpTransport(
    { server, wire, credentials: tokenCredentials(options.token, basicFromUrl(server)) },
    options,
  );
  madeFrom.set(transport, { ...options });
  return transport;
}

function refusePath(): never {
  throw new ConfigError("outside a page, the server must be a URL, not a path");
}
