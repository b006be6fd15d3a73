// Recognises inputs that name Go packages. It loads no parser, since every input passes through it.
import { join, resolve } from "node:path";
import { Diagnostics } from "../../common/diagnostics.js";
import { readSourceFile } from "../code/source-file.js";
import { foldersOf, statOf } from "../folders.js";
import { goFiles, lacksPackageClause } from "./files.js";
import { nearest, readModuleFile } from "./go-mod.js";

/** What sets API types apart from a controller, or from the `embed.go` in a folder of CRDs. */
const API_TYPES =
  /^\s*\/\/\s*\+(?:genclient|groupName|kubebuilder:(?:object:root|resource|subresource))|^\s*(?:\w+\.)?ObjectMeta\s+`/m;

/** The folders that `dir`, `dir/...` or `dir/types.go` names. Undefined if they hold no Go API types. */
export function goPackagesOf(input: string, cwd: string): string[] | undefined {
  const folders = foldersOf(input, cwd, /\.go$/).filter(holdsApiTypes);
  return folders.length === 0 ? undefined : folders;
}

/** client-gen takes import paths: one within the module around `cwd` becomes a path. Other inputs stay. */
export function fromImportPath(input: string, cwd: string): string {
  const [host = ""] = input.split("/");
  if (!/^\w[\w.-]*$/.test(host) || statOf(resolve(cwd, host)) !== undefined) return input;
  const file = nearest(cwd, "go.mod");
  if (file === undefined) return input;
  const { path, folder } = readModuleFile(file);
  return `${input}/`.startsWith(`${path}/`) ? join(folder, input.slice(path.length)) : input;
}

/** A file that is not Go, or not text, may have held some, so its folder goes to the reader, which refuses it by name. */
function holdsApiTypes(folder: string): boolean {
  const unreadable = new Diagnostics();
  const files = goFiles(folder, (path) => readSourceFile(path, path, unreadable));
  for (const { text } of files) if (API_TYPES.test(text) || lacksPackageClause(text)) return true;
  return unreadable.hasErrors;
}
