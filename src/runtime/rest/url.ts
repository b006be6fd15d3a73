import { ConfigError } from "./errors.js";
import type { Query } from "./transport.js";

/** Error messages leave the URL out, since it may hold a password. */
export function parseServerUrl(server: string, defaultScheme = ""): URL {
  const url = parseUrl(server, defaultScheme);
  if (url && /^https?:$/.test(url.protocol)) return url;
  throw new ConfigError("the server must be an http or https URL, such as https://127.0.0.1:6443");
}

export function parseUrl(text: string, defaultScheme: string): URL | undefined {
  try {
    return new URL(text.includes("://") ? text : `${defaultScheme}://${text}`);
  } catch {
    return undefined;
  }
}

/** Without the brackets of an IPv6 address. */
export function hostOf(url: URL): string {
  return url.hostname.replace(/^\[|\]$/g, "");
}

export function portOf(url: URL): number {
  return Number(url.port) || (url.protocol === "https:" ? 443 : url.protocol === "http:" ? 80 : 1080);
}

export function userInfoOf({ username, password }: URL): { username: string; password: string } | undefined {
  if (!username && !password) return undefined;
  return { username: unescapeLeniently(username), password: unescapeLeniently(password) };
}

function unescapeLeniently(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

/** Whatever a URL parser or a proxy would read as other than the next segment. */
const ESCAPES_ITS_PLACE = /^(?!\/)|[^!-~]|[#\\]|^[^?]*\/(?:\.|%2e){1,2}(?:[/?]|$)/i;

/** The path and the query, as they go in the request line. */
export function formatTarget(path: string, query: Query | undefined): string {
  if (ESCAPES_ITS_PLACE.test(path)) {
    throw new TypeError(
      `the path ${JSON.stringify(path)} must start with "/", be percent-encoded, and have no "." or ".." segment`,
    );
  }
  let target = path;
  for (const [key, given] of Object.entries(query ?? {})) {
    if (given === undefined) continue;
    for (const value of typeof given === "object" ? given : [given]) {
      target += `${target.includes("?") ? "&" : "?"}${encodeURIComponent(key)}=${encodeURIComponent(value)}`;
    }
  }
  return target;
}
