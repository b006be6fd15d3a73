import { decodeText } from "../../text.js";
import { ConfigError, messageOf } from "../errors.js";

interface Builtins {
  "node:child_process": typeof import("node:child_process");
  "node:fs": typeof import("node:fs");
  "node:http": typeof import("node:http");
  "node:net": typeof import("node:net");
  "node:os": typeof import("node:os");
  "node:path": typeof import("node:path");
  "node:stream": typeof import("node:stream");
  "node:timers": typeof import("node:timers");
  "node:tls": typeof import("node:tls");
  "node:tty": typeof import("node:tty");
  "node:zlib": typeof import("node:zlib");
}

/** False in browsers and edge workers. */
export function hasBuiltins(): boolean {
  return typeof process !== "undefined" && typeof process.getBuiltinModule === "function";
}

/** Loads a module of Node's without an import, which a bundler for the browser would fail on. */
export function builtin<Name extends keyof Builtins>(name: Name): Builtins[Name] {
  return process.getBuiltinModule(name as string) as Builtins[Name];
}

/** Reads UTF-8, or the UTF-16 that a PowerShell redirect writes. `what` names the file in the error. */
export function readText(path: string, what: string): string {
  let bytes: Buffer;
  try {
    bytes = builtin("node:fs").readFileSync(path);
  } catch (cause) {
    if (path.includes("\n"))
      throw new ConfigError(`the ${what} must be given as a path, not as a file's text`);
    const { code } = cause as NodeJS.ErrnoException;
    const fault = code === "ENOENT" ? "there is no such file" : code === "EISDIR" ? "it is a folder" : code;
    throw new ConfigError(`cannot read the ${what} ${path}: ${fault}`, { cause });
  }
  try {
    return decodeText(bytes, path);
  } catch (error) {
    throw new ConfigError(`cannot read the ${what} ${messageOf(error)}`);
  }
}
