import { posix, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { checkLogin, displayInput, loginOf, withoutLogin } from "../resolve/names.js";
import { SourceError } from "../resolve/source.js";
import { fingerprintOf } from "./cache.js";

/** The parts of `git+https://host/repository.git//path?ref=v1`. */
export interface GitAddress {
  /** What git is given. */
  url: string;
  /** Taken out of an http(s) URL, so that it stays off the command line. */
  login?: { origin: string; username: string; password: string } | undefined;
  /** The repository in messages. */
  name: string;
  /** The repository in the lock. */
  id: string;
  /** Inside the repository, with `/`. Empty for all of it. */
  path: string;
  ref: string | undefined;
}

const FORM = "write git+https://host/repository.git//path?ref=v1.2.0, or git+ssh://…, or git+file:…";
const PARTS =
  /^git\+(?<scheme>[a-z]+):(?<slashes>\/*)(?<repository>.*?)(?:\/\/(?<path>.*?))?(?:\?(?<query>[\w-]+=.*))?$/is;
const SCHEMES: readonly string[] = ["https", "http", "ssh", "file"];

/** A relative `git+file:` path starts at `home`. */
export function parseGitAddress(input: string, home: string): GitAddress {
  const fail = (message: string, fix = FORM): never => {
    throw new SourceError(displayInput(input).replace(/\?.*/s, ""), message, fix);
  };
  const parts = PARTS.exec(input)?.groups ?? {};
  const { slashes = "", repository = "", path = "", query } = parts;
  const scheme = parts["scheme"]?.toLowerCase() ?? "";
  if (scheme.startsWith("http")) checkLogin(input);
  if (!SCHEMES.includes(scheme)) fail(`git+${scheme} is not supported`);
  if (/\p{Cc}/u.test(input)) fail("a Git input may not hold control characters");
  if (repository.includes("#") || path.includes("#"))
    fail("a Git input takes its ref after ?ref=, not after #");
  if (repository === "" || (scheme !== "file" && slashes !== "//"))
    fail("this is not the URL of a repository");
  if (scheme !== "file" && /^(?:[^/]*@)?\[?-/.test(decoded(repository)))
    fail("a host or user may not start with -");

  const parameters = query?.split("&") ?? [];
  const unknown = parameters.find((parameter) => !parameter.startsWith("ref="));
  if (unknown !== undefined) fail(`the only parameter is ref, not ${unknown.split("=")[0]}`);
  if (parameters.length > 1 || query === "ref=") fail("name one ref, or none for the default branch");
  const ref = query === undefined ? undefined : decoded(query.slice("ref=".length));
  if (ref?.startsWith("-")) fail("a ref may not start with -");

  const inside = posix.normalize(decoded(path).replaceAll("\\", "/")).replace(/^\.$|^\.\/|\/$/g, "");
  if (/^(?:\.\.(?:\/|$)|\/|[a-z]:)|\p{Cc}/iu.test(inside))
    fail("the path leads out of the repository", "write a path from the repository's root after //");
  const place = scheme === "file" ? local(slashes, decoded(repository), home) : remote(scheme, repository);
  return { ...place, path: inside, ref };
}

type Place = Pick<GitAddress, "url" | "login" | "name" | "id">;

/** `git@host:org/repository`, as GitHub shows it, has a colon where a URL has a slash. */
const SCP_FORM = /^([^/:[]*):(?!\d+\/|[^/]*@)\/?/;

function remote(scheme: string, repository: string): Place {
  const isScp = scheme === "ssh" && SCP_FORM.test(repository);
  const url = `${scheme}://${isScp ? repository.replace(SCP_FORM, "$1/") : repository}`;
  const bare = withoutLogin(url);
  const name = `git+${bare.replace(/\/$/, "")}`;
  const login = loginOf(url);
  if (scheme !== "ssh") {
    const origin = bare.split("/", 3).join("/");
    return { url: bare, login: login && { ...login, origin }, name, id: name };
  }
  if (login?.password)
    throw new SourceError(name, "ssh takes no password in a URL", "leave it out, and use a key");
  // Only in this form does the path start at the account's home.
  return { url: isScp ? repository : url, name, id: name };
}

/** `git+file:../farm`, `git+file://../farm`, `git+file:///srv/farm`, `git+file:///C:/farm` or `git+file:C:\farm`. */
function local(slashes: string, written: string, home: string): Place {
  const steps = written.replaceAll("\\", "/").replace(/(?<=.)\/$/, "");
  const hasDrive = /^[a-z]:\//i.test(steps);
  const relative = !hasDrive && (slashes === "" || (slashes === "//" && /^\.\.?(?:\/|$)/.test(steps)));
  if (relative) {
    const name = `git+file:${steps}`;
    return { url: pathToFileURL(resolve(home, steps)).href, name, id: name };
  }
  const path = slashes === "//" && !hasDrive ? `//${steps}` : `///${steps}`;
  const url = `file:${path.replace(/^\/\/localhost\//, "///").replaceAll("%", "%25")}`;
  const name = `git+file:${path}`;
  // The lock names no path of this machine. What it has instead is its own id when read back.
  const isId = /^\/{3}\[\w{8}\]\//.test(path);
  return { url, name, id: isId ? name : `git+file:///[${fingerprintOf(path)}]/${posix.basename(steps)}` };
}

/** A `+` stays one, as in `v1.0.0+build`, and so does a `%` that escapes nothing. */
function decoded(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}
