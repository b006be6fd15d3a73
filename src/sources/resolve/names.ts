// What messages call things.
import { relative } from "node:path";
import { displayPath, toPosix } from "../../model/paths.js";
import type { Input } from "../request.js";
import type { ResolveContext } from "./source.js";

/** Two letters at least, since one is a Windows drive. */
const URL_START = /^[a-z][a-z\d+.-]+:\/\//i;

export function hasScheme(input: string): boolean {
  return URL_START.test(input);
}

/** A URL without its login. A password may hold an `@` or a `/` that nobody escaped. */
export function withoutLogin(url: string): string {
  return url.replace(/(?<=^[^/]*\/\/)(?:[^/:@]*:(?!\d+\/)[^?]*?|[^/]*?)@(?=[^/@]*(?:\/|$))/, "");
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
