import type { Endpoint } from "../client/endpoint.js";
import { REQUEST_OPTIONS } from "../client/option-names.js";
import type { RequestOptions } from "../client/options.js";
import type { ApiRequest, HttpMethod, Query } from "../rest/transport.js";
import { formatTarget } from "../rest/url.js";

export interface ProxyOptions extends RequestOptions {
  /** Percent-encoded. Default: `/`. */
  path?: string | undefined;
  /** A number, or the name of a service's port. Default: a pod's first, a service's unnamed one, a node's kubelet. */
  port?: number | string | undefined;
  /** What the API server speaks to the target. Default: `http`, and `https` to a kubelet. */
  scheme?: "http" | "https" | undefined;
  /** Default: `GET`. */
  method?: HttpMethod | undefined;
  query?: Query | undefined;
  headers?: Readonly<Record<string, string>> | undefined;
  /** Text and bytes are sent as they are, and anything else as JSON. */
  body?: unknown;
}

const PROXY_OPTIONS = ["path", "port", "scheme", "method", "query", "headers", "body", ...REQUEST_OPTIONS];
const VERBS = { GET: "get", POST: "create", PUT: "update", PATCH: "patch", DELETE: "delete" } as const;

export function proxyRequest(endpoint: Endpoint, name: string, options: ProxyOptions): ApiRequest {
  endpoint.checkOptions("proxy", options, PROXY_OPTIONS);
  const { path = "/", method = "GET", query, body } = options;
  if (!Object.hasOwn(VERBS, method)) {
    throw endpoint.refusal({ verb: "get", name }, `proxy takes the methods ${Object.keys(VERBS).join(", ")}`);
  }
  const headers: Record<string, string> = { accept: "*/*" };
  if (typeof body === "string") headers["content-type"] = "text/plain; charset=utf-8";
  if (body instanceof Uint8Array) headers["content-type"] = "application/octet-stream";
  for (const [header, value] of Object.entries(options.headers ?? {})) headers[header.toLowerCase()] = value;
  const request = endpoint.request(
    {
      verb: VERBS[method],
      name: name && targetName(name, options),
      subresource: "proxy",
      query,
      headers,
      body: typeof body === "string" ? new TextEncoder().encode(body) : body,
    },
    options,
  );
  // Checked here, for every transport: a ".." would lead out of the proxy and into the API.
  const below = formatTarget(path.startsWith("/") ? path : `/${path}`, undefined);
  return { ...request, path: request.path + below };
}

function targetName(name: string, { scheme, port }: ProxyOptions): string {
  if (scheme !== undefined) return `${scheme}:${name}:${port ?? ""}`;
  return port === undefined ? name : `${name}:${port}`;
}
