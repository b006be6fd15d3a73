// What messages call things.
import { relative } from "node:path";
import { unescape } from "node:querystring";
import { displayPath, toPosix } from "../../common/paths.js";
import type { Input } from "../request.js";
import { type ResolveContext, SourceError } from "./source.js";

/** Two letters at least, since one is a Windows drive. */
const URL_START = /^[a-z][a-z\d+.-]+:\/\//i;

export function hasScheme(input: string): boolean {
  return URL_START.test(input);
}

/** A URL without its login. A password may hold an `@`, a `/` or a `?` that nobody escaped. */
export function withoutLogin(url: string): string {
  return url.replace(/(?<=^[^/]*\/\/)(?:[^/:@[]*:(?!\d+[/?#]).*?|[^/?#]*?)@(?=[^/@]*(?:\/|$))/, "");
}

/** The login that a URL holds, unescaped. */
export function loginOf(url: string): { username: string; password: string } | undefined {
  const login = writtenLogin(url).slice(0, -1);
  if (login === "") return undefined;
  const [username = "", ...rest] = login.split(":").map((part) => unescape(part));
  return { username, password: rest.join(":") };
}

/** With its `@`. */
function writtenLogin(url: string): string {
  return url.slice(url.indexOf("//") + 2).slice(0, url.length - withoutLogin(url).length);
}

/** Refuses a login that a program would misread, and might then quote in its error. */
export function checkLogin(url: string): void {
  if (!/[/?#\s]|%(?![\da-f]{2})|%0[0ad]/i.test(writtenLogin(url))) return;
  const fix = "percent-encode the user and the password, as in %2F for /";
  throw new SourceError(displayInput(url), "the URL's login has a character that must be escaped", fix);
}

/** An input fit for a message: a URL loses its login and its query, which may hold a token. */
export function displayInput(input: Input): string {
  if (typeof input !== "string") return displayInput(input.helm.chart);
  if (input === "-") return "<stdin>";
  return hasScheme(input) ? withoutLogin(input).replace(/[?#].*/s, "") : input;
}

/** An absolute path as the user knows it: from the working directory, or within its repository. */
export function nameOf(path: string, { cwd, checkout }: Pick<ResolveContext, "cwd" | "checkout">): string {
  if (checkout === undefined) return displayPath(cwd, path);
  const steps = toPosix(relative(checkout.folder, path));
  return steps === "" ? checkout.name : `${checkout.name}//${steps}`;
}
