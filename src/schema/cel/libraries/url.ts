// Kubernetes' URL library. It reads URLs as Go does, which the `URL` class of the web does not.
import { ArrayList, EntryMap } from "../collections.js";
import { work } from "../cost.js";
import { isFrom } from "../environment.js";
import { attempt, CelError, fail } from "../errors.js";
import { goQuote, hex, utf8 } from "../go-text.js";
import { type Library, parser } from "../overload.js";
import { Boxed, type Equality, type Value } from "../values.js";
import { parseAddress } from "./ip.js";

interface Parts {
  readonly scheme: string;
  readonly user: string | undefined;
  readonly host: string;
  /** As it was written. A URL such as `mailto:a@b` has none, and its `opaque` holds the rest. */
  readonly path: string;
  readonly opaque: string;
  readonly query: string | undefined;
  readonly fragment: string;
}

class Url extends Boxed {
  readonly parts: Parts;

  constructor(parts: Parts) {
    super();
    this.parts = parts;
  }

  get kind(): string {
    return "url";
  }

  equals(other: Value): Equality {
    const text = ({ parts }: Url): string => JSON.stringify({ ...parts, path: escapedPath(parts.path) });
    return other instanceof Url ? text(this) === text(other) : undefined;
  }
}

function checkEscapes(text: string, forbidden = /%(?![\da-f]{2})/i): string {
  const index = text.search(forbidden);
  return index < 0 ? text : fail(`invalid URL escape ${goQuote(text.slice(index, index + 3))}`);
}

function bytesOf(escaped: string): number[] {
  work(200 + escaped.length * 50);
  return escaped
    .split(/(%[\da-f]{2})/i)
    .flatMap((piece, index) => (index % 2 ? [parseInt(piece.slice(1), 16)] : [...utf8(piece)]));
}

function unescape(text: string): string {
  return text.includes("%") ? new TextDecoder().decode(Uint8Array.from(bytesOf(text))) : text;
}

/** A host may escape only what is not ASCII. */
function readHostText(text: string): string {
  const stray = text.search(/[^\w.~!$&'()*+,;=:[\]<>"%\u0080-\uffff-]/);
  const badEscape = /%(?!25|[89a-f][\da-f])/i;
  if (stray >= 0 && !badEscape.test(text.slice(0, stray)))
    fail(`invalid character ${goQuote(text[stray]!)} in host name`);
  return unescape(checkEscapes(text, badEscape));
}

function readHost(host: string, scheme: string): string {
  const [open, close] = [host.lastIndexOf("["), host.lastIndexOf("]")];
  if (open >= 0 && close < 0) fail("missing ']' in host");
  // From Go 1.26, the port of a web address starts at the first colon.
  const portPattern = /^https?$/.test(scheme) && isFrom("1.36") ? /:.*/s : /:[^:]*$/;
  const port = open >= 0 ? host.slice(close + 1) : (portPattern.exec(host)?.[0] ?? "");
  if (!/^(?::\d*)?$/.test(port)) fail(`invalid port ${goQuote(port)} after host`);
  if (open < 0) return readHostText(host);
  const address = readHostText(host.slice(open + 1, close));
  if (parseAddress(address, "invalid host: ").width === 32) fail("invalid IP-literal");
  return `[${address}]${port}`;
}

/** A request's URL must be absolute or start with a slash, and has no fragment. */
function readParts(text: string, isRequest: boolean): Omit<Parts, "fragment"> {
  if (/[^ -~\u0080-\uffff]/.test(text)) fail("net/url: invalid control character in URL");
  if (text === "") fail("empty url");
  if (text.startsWith(":")) fail("missing protocol scheme");
  const [, name = "", rest = "", query] = /^(?:([a-z][a-z\d+.-]*):)?([^?]*)(?:\?(.*))?$/is.exec(text)!;
  const parts = { scheme: name.toLowerCase(), user: undefined, host: "", path: "", opaque: "", query };
  if (text === "*") return { ...parts, path: text };
  if (!rest.startsWith("/")) return name ? { ...parts, opaque: rest } : fail("invalid URI for request");
  const hasAuthority = rest.startsWith("//") && (name !== "" || (!isRequest && !rest.startsWith("///")));
  if (!hasAuthority) return { ...parts, path: checkEscapes(rest) };
  const [, authority = "", path = ""] = /^\/\/([^/]*)(.*)$/s.exec(rest)!;
  const at = authority.lastIndexOf("@");
  const host = readHost(authority.slice(at + 1), parts.scheme);
  const user = at < 0 ? undefined : authority.slice(0, at);
  if (!/^[\w.:~!$&'()*+,;=%@-]*$/.test(user ?? "")) fail("net/url: invalid userinfo");
  return { ...parts, user: user && unescape(checkEscapes(user)), host, path: checkEscapes(path) };
}

function explained<T>(text: string, context: string, read: () => T): T {
  const result = attempt(read);
  return result instanceof CelError ? fail(`${context}parse ${goQuote(text)}: ${result.message}`) : result;
}

/** Why the text is neither an absolute URL nor an absolute path, if it is neither. */
export function requestUriProblem(text: string): string | undefined {
  const result = attempt(() => explained(text, "", () => readParts(text, true)));
  return result instanceof CelError ? result.message : undefined;
}

function parseUrl(text: string): Url {
  const context = "URL parse error during conversion from string: ";
  explained(text, context, () => readParts(text, true));
  const [, address = "", fragment = ""] = /^([^#]*)#?(.*)$/s.exec(text)!;
  const parts = explained(address, context, () => readParts(address, false));
  return new Url({ ...parts, fragment: explained(text, context, () => checkEscapes(fragment)) });
}

/** The path as it was written, unless that lacks an escape. Then all of it is escaped afresh. */
function escapedPath(path: string): string {
  if (/^[\w.~!$&'()*+,;=:@[\]%/-]*$/.test(path)) return path;
  const escape = (byte: number): string => {
    const character = String.fromCharCode(byte);
    return /[\w.~$&+,/:;=@-]/.test(character) ? character : `%${hex(Uint8Array.of(byte)).toUpperCase()}`;
  };
  return bytesOf(path).map(escape).join("");
}

function hostAndPort({ parts: { host } }: Url): [hostname: string, port: string] {
  const [suffix = ""] = /:\d*$/.exec(host) ?? [];
  return [host.slice(0, host.length - suffix.length).replace(/^\[(.*)\]$/s, "$1"), suffix.slice(1)];
}

/** A pair that is malformed is left out. */
function queryOf({ parts: { query = "" } }: Url): EntryMap {
  work(query.length * 30);
  const values = new Map<string, string[]>();
  for (const pair of query.replaceAll("+", " ").split("&")) {
    if (pair === "" || /;|%(?![\da-f]{2})/i.test(pair)) continue;
    const [key, value] = /^([^=]*)=?(.*)$/s.exec(pair)!.slice(1).map(unescape) as [string, string];
    if (!values.has(key)) values.set(key, []);
    values.get(key)!.push(value);
  }
  return [...values].reduce((map, [key, all]) => map.set(key, new ArrayList(all)), new EntryMap());
}

/** The server's price does not grow with the URL. */
function reading(run: (url: Url) => Value): (url: Url) => Value {
  return (url) => {
    work(30 + url.parts.host.length + url.parts.path.length);
    return run(url);
  };
}

export const urls: Library = {
  "url(string): url": parser(parseUrl),
  "isURL(string): bool": { run: (text: string) => requestUriProblem(text) === undefined, steps: 600 },
  "(url).getScheme(): string": ({ parts }: Url) => parts.scheme,
  "(url).getHost(): string": ({ parts }: Url) => parts.host,
  "(url).getHostname(): string": reading((url) => hostAndPort(url)[0]),
  "(url).getPort(): string": reading((url) => hostAndPort(url)[1]),
  "(url).getEscapedPath(): string": reading(({ parts }) => escapedPath(parts.path)),
  "(url).getQuery(): map<string, list<string>>": reading(queryOf),
};
