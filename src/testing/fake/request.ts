import { fieldAt, parseJson, stringifyJson } from "../../core/index.js";
import type { ApiRequest, HttpMethod, UpgradeRequest } from "../../runtime/index.js";

export const VERBS = [
  "get",
  "list",
  "watch",
  "create",
  "update",
  "patch",
  "apply",
  "delete",
  "deleteCollection",
] as const;

export type RequestVerb = (typeof VERBS)[number];

/** One request, as the fake read it. */
export interface RecordedRequest {
  readonly method: HttpMethod;
  readonly path: string;
  readonly verb: RequestVerb;
  /** Empty for the core group. Like `version` and `resource`, undefined for discovery. */
  readonly group: string | undefined;
  readonly version: string | undefined;
  /** The plural in the URL. */
  readonly resource: string | undefined;
  readonly subresource: string | undefined;
  readonly namespace: string | undefined;
  /** From the URL, or for a create from the body. */
  readonly name: string | undefined;
  /** As text. A repeated parameter's values are joined with commas. */
  readonly query: Readonly<Record<string, string>>;
  readonly headers: Readonly<Record<string, string>>;
  /** The program and its arguments, for an exec. */
  readonly command?: readonly string[];
  /** The subprotocols offered, if the request asks for a WebSocket. */
  readonly protocols?: readonly string[];
  /** A copy, made when the request was sent. An interceptor may change it. */
  readonly body: unknown;
  /** The HTTP status of the answer. Undefined until there is one, and after a network failure. */
  code: number | undefined;
  /** Such as `unknown field "spec.szie"`. */
  readonly warnings: string[];
}

export const APPLY_PATCH = "application/apply-patch+yaml";

const ROUTE = /^\/(?:api|apis\/([^/]+))\/([^/]+)\/(.+?)\/?$/;

export function readRequest(request: ApiRequest | UpgradeRequest): RecordedRequest {
  const url = new URL(request.path, "http://fake");
  for (const [key, value] of Object.entries(request.query ?? {})) {
    for (const item of [value ?? []].flat()) url.searchParams.append(key, String(item));
  }
  const query = Object.fromEntries(
    [...url.searchParams.keys()].map((key) => [key, url.searchParams.getAll(key).join()]),
  );
  const { method, headers = {} } = request;
  const bodyText = bodyTextOf(request);
  const body: unknown = bodyText === undefined ? undefined : parseJson(bodyText);
  const route = parseRoute(url.pathname);
  const verb = verbOf(method, route.resource === undefined || route.name !== undefined, query, headers);
  const bodyName = verb === "create" ? fieldAt(body, ["metadata", "name"]) : undefined;
  const name = route.name ?? (typeof bodyName === "string" ? bodyName : undefined);
  return {
    method,
    path: url.pathname,
    verb,
    ...route,
    name,
    query,
    headers,
    ...(route.subresource === "exec" && { command: url.searchParams.getAll("command") }),
    ...("protocols" in request && { protocols: request.protocols }),
    body,
    code: undefined,
    warnings: [],
  };
}

/** The body as it would cross the wire. */
export function bodyTextOf({ body }: { readonly body?: unknown }): string | undefined {
  return body === undefined ? undefined : stringifyJson(body);
}

type Route = Pick<RecordedRequest, "group" | "version" | "resource" | "subresource" | "namespace" | "name">;

function parseRoute(path: string): Route {
  const [matched, group = "", version, rest] = ROUTE.exec(path) ?? [];
  const segments = rest?.split("/").map(decodeURIComponent) ?? [];
  // `/namespaces/prod/status` is a namespace's own subresource.
  const isNamespaceItself = group === "" && ["status", "finalize"].includes(segments[2] ?? "");
  const isScoped = segments[0] === "namespaces" && segments.length > 2 && !isNamespaceItself;
  const [resource, name, ...below] = segments.slice(isScoped ? 2 : 0);
  const subresource = below.join("/") || undefined;
  return {
    group: matched && group,
    version,
    resource,
    subresource,
    namespace: isScoped ? segments[1] : undefined,
    name,
  };
}

export function isTrue(parameter: string | undefined): boolean {
  return parameter !== undefined && parameter !== "0" && parameter.toLowerCase() !== "false";
}

function verbOf(
  method: HttpMethod,
  isSingle: boolean,
  query: RecordedRequest["query"],
  headers: RecordedRequest["headers"],
): RequestVerb {
  switch (method) {
    case "GET":
      return isSingle ? "get" : isTrue(query["watch"]) ? "watch" : "list";
    case "POST":
      return "create";
    case "PUT":
      return "update";
    case "PATCH":
      return headers["content-type"]?.startsWith(APPLY_PATCH) ? "apply" : "patch";
    case "DELETE":
      return isSingle ? "delete" : "deleteCollection";
  }
}
