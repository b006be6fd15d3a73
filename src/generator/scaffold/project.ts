import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Diagnostics } from "../common/diagnostics.js";
import { causeOf } from "../common/file-errors.js";
import { displayPath, projectFolders } from "../common/paths.js";
import { readTextFile } from "../common/text-file.js";
import { checkName } from "./names.js";

export interface Project {
  root: string;
  domain: string;
}

/** A project as it is deployed. */
export interface Operator {
  /** Of its Deployment and its service account. */
  name: string;
  namespace: string;
}

/** The nearest package at or above `cwd`, if `kgen init` made it. */
export function findProject(cwd: string, diagnostics: Diagnostics): Project | undefined {
  const root = [...projectFolders(cwd)].find((folder) => existsSync(join(folder, "package.json")));
  const fix = "run `kgen init --domain example.com` first";
  if (root === undefined)
    return void diagnostics.error({ message: "there is no package.json here or above", fix });
  const location = { file: displayPath(cwd, join(root, "package.json")) };
  let domain: string | undefined;
  try {
    const manifest = JSON.parse(readTextFile(join(root, "package.json"))) as {
      kgen?: { domain?: string };
    };
    domain = manifest.kgen?.domain;
  } catch (error) {
    return void diagnostics.error({ location, message: `cannot be read: ${causeOf(error)}` });
  }
  if (domain === undefined) return void diagnostics.error({ location, message: "has no kgen.domain", fix });
  if (checkName("domain", domain) === undefined) return { root, domain };
  return void diagnostics.error({ location, message: "kgen.domain must be a DNS name in lower case" });
}
