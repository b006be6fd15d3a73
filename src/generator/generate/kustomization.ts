import { join } from "node:path";
import { emitKustomization } from "../emit/kustomization.js";
import type { GeneratedFile } from "../emit/options.js";
import { renderHeader } from "../output/header.js";
import { markedFiles, ownFiles } from "../output/ownership.js";
import { displayPath } from "../common/paths.js";
import { entriesOf } from "../sources/folders.js";
import type { Context } from "./generator.js";

/** Lists what the folder will hold after this run: `files`, and the manifests that others have put there. */
export function kustomizationOf(
  files: readonly GeneratedFile[],
  generator: string,
  { folder, cwd, licence, diagnostics }: Context,
): GeneratedFile {
  const names = entriesOf(folder).flatMap((entry) => (entry.isDirectory() ? [] : entry.name));
  const own = new Set(ownFiles(generator, markedFiles(folder, names)).removable);
  const others = names.filter((name) => /^[^.].*\.ya?ml$/.test(name) && !own.has(name));
  for (const name of others.filter((other) => /^kustomization\.ya?ml$/.test(other))) {
    diagnostics.error({
      location: { file: displayPath(cwd, join(folder, name)) },
      message: "kustomize takes one kustomization in a folder, and kgen was asked to write another",
      fix: "remove this one, or leave out --kustomization (kustomization in a config)",
    });
  }
  const resources = new Set([...files.map(({ path }) => path), ...others]);
  return emitKustomization([...resources], renderHeader("yaml", { generator, licence }));
}
