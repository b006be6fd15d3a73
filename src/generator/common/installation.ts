import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { pathToFileURL } from "node:url";

/** kgen's own package. */
export const PACKAGE_ROOT = new URL(
  ".",
  pathToFileURL(createRequire(import.meta.url).resolve("kgen/package.json")),
);

export interface OwnManifest {
  version: string;
  engines: { node: string };
  dependencies: Record<string, string>;
  devDependencies: Record<string, string>;
  peerDependencies: Record<string, string>;
}

export function ownManifest(): OwnManifest {
  return JSON.parse(readFileSync(new URL("package.json", PACKAGE_ROOT), "utf8")) as OwnManifest;
}
