// The server adds a credential to what it forwards, so these decide who may ask, and for what.
import type { IncomingMessage } from "node:http";
import { Manor } from "../gen/farm.example.com/v1/index.js";
import { API_PREFIX, NAMESPACE } from "../settings.js";

const MANORS = `${API_PREFIX}/apis/${Manor.apiVersion}/namespaces/${NAMESPACE}/${Manor.plural}`;

/** What may follow that path. A name can be neither `..` nor encoded, so the API server reads the same path. */
const ROUTES: Record<string, RegExp> = {
  GET: /^$/,
  POST: /^$/,
  DELETE: /^\/[a-z0-9][a-z0-9.-]*$/,
  PUT: /^\/[a-z0-9][a-z0-9.-]*\/scale$/,
};

/** Any site that the user visits can send requests to loopback, and open WebSockets to it. */
export function isFromOwnPage({ method, headers, socket }: IncomingMessage): boolean {
  const { host = "", origin, upgrade, "sec-fetch-site": site = "none" } = headers;
  // A site that points its own name at 127.0.0.1 is its own origin, but it still sends that name.
  if (![`127.0.0.1:${socket.localPort}`, `localhost:${socket.localPort}`].includes(host)) return false;
  // "none" is the address bar or a bookmark. Another port of this host would be "same-site".
  if (site !== "same-origin" && site !== "none") return false;
  // A browser leaves the origin out only of a plain read.
  return origin === undefined ? method === "GET" && upgrade === undefined : origin === `http://${host}`;
}

export function isNeededByPage(request: IncomingMessage): boolean {
  const path = pathOf(request);
  return path.startsWith(MANORS) && ROUTES[request.method ?? ""]?.test(path.slice(MANORS.length)) === true;
}

/** As it was sent: what is checked must be what is forwarded. */
export function pathOf({ url = "" }: IncomingMessage): string {
  return url.replace(/\?.*/, "");
}
