import { checkOptions } from "../../core/index.js";
import { ConfigError } from "./errors.js";
import type { Impersonation, TransportOptions } from "./options.js";
import type { RequestHeaders } from "./wire.js";

const HEADER_NAME = /^[\w!#$%&'*+.^`|~-]+$/;

/** Checks a header here because `fetch` would quote a bad value, which may be a credential, in its error. */
function headerValue(name: string, value: string): string {
  if (!HEADER_NAME.test(name))
    throw new ConfigError(`${JSON.stringify(name)} cannot be the name of a header`);
  if (/^[\t -~]*$/.test(value)) return value;
  if (/[^\t -~\u0080-\uffff]/.test(value)) {
    throw new ConfigError(`the value of the ${name} header holds a line break or another control character`);
  }
  return utf8Bytes(value);
}

export function addHeaders(
  headers: RequestHeaders,
  added: Readonly<Record<string, string>> | undefined,
): void {
  for (const [name, value] of Object.entries(added ?? {})) {
    headers[name.toLowerCase()] = headerValue(name, value);
  }
}

export function bearer(token: string | undefined): string | undefined {
  return token ? headerValue("authorization", `Bearer ${token.trim()}`) : undefined;
}

export function basic(user: { username?: string | undefined; password?: string | undefined }): string {
  return `Basic ${btoa(utf8Bytes(`${user.username ?? ""}:${user.password ?? ""}`))}`;
}

/** The same for the user name and password of a URL, if it has any. */
export function basicFromUrl({ username, password }: URL): string | undefined {
  if (!username && !password) return undefined;
  const toByte = (_: string, hex: string): string => String.fromCharCode(parseInt(hex, 16));
  return `Basic ${btoa(`${username}:${password}`.replace(/%([\da-f]{2})/gi, toByte))}`;
}

/** The headers that every request of a transport carries. */
export function commonHeaders(options: TransportOptions): RequestHeaders {
  const headers: RequestHeaders = { accept: "application/json" };
  if (options.userAgent) addHeaders(headers, { "user-agent": options.userAgent });
  addHeaders(headers, options.headers);
  if (options.impersonate) addImpersonation(headers, options.impersonate);
  return headers;
}

function addImpersonation(headers: RequestHeaders, impersonation: Impersonation): void {
  checkOptions("impersonate", impersonation, ["user", "uid", "groups", "extra"]);
  const { user, uid, groups, extra } = impersonation;
  if (!user) throw new ConfigError("impersonation needs a user, also when it names a uid, groups or extras");
  const add = (part: string, values: readonly string[] | undefined): void => {
    const name = `impersonate-${part}`;
    if (values?.length) headers[name] = values.map((value) => headerValue(name, value));
  };
  add("user", [user]);
  if (uid) add("uid", [uid]);
  add("group", groups);
  for (const [key, values] of Object.entries(extra ?? {})) add(`extra-${escapeKey(key)}`, values);
}

function escapeKey(key: string): string {
  return encodeURIComponent(key).replaceAll("(", "%28").replaceAll(")", "%29").toLowerCase();
}

/** One character for each byte, which is how HTTP libraries take header values. */
export function utf8Bytes(text: string): string {
  return Array.from(new TextEncoder().encode(text), (byte) => String.fromCharCode(byte)).join("");
}

/** The reverse, for a header that came from the server. */
export function fromUtf8Bytes(bytes: string): string {
  if (/[\u0100-\uffff]/.test(bytes)) return bytes;
  return new TextDecoder().decode(Uint8Array.from(bytes, (character) => character.charCodeAt(0)));
}
