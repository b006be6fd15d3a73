import { ownManifest } from "../common/installation.js";
import type { Diagnostics } from "../common/diagnostics.js";
import { causeOf } from "../common/file-errors.js";
import { checkFree, createFiles, type Destination } from "./files.js";
import { deploymentFiles } from "./templates/deployment.js";
import { projectFiles } from "./templates/project.js";
import { packOwnPackage } from "./vendor.js";

export interface InitOptions extends Destination {
  name: string;
  domain: string;
}

/** Writes an operator without any API yet. Returns the files that it created. */
export function initProject(
  { name, domain, ...destination }: InitOptions,
  diagnostics: Diagnostics,
): string[] {
  const kgen = ownManifest();
  const tarball = `vendor/kgen-${kgen.version}.tgz`;
  const settings = { name, domain, tarball, kgen };
  const files = [...projectFiles(settings), ...deploymentFiles(settings)];
  const fix = "name a new folder, as in `kgen init my-operator --domain example.com`";
  checkFree([...files, { path: tarball, content: "" }], destination, fix, diagnostics);
  if (diagnostics.hasErrors) return [];
  try {
    files.push({ path: tarball, content: packOwnPackage() });
  } catch (error) {
    diagnostics.error({
      message: `cannot pack kgen for the project: ${causeOf(error)}`,
      fix: "check that npm is on the PATH",
    });
    return [];
  }
  return createFiles(files, destination, diagnostics);
}
