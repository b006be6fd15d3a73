import { join } from "node:path";
import { emitKustomization, KUSTOMIZATION } from "../emit/kustomization.js";
import type { GeneratedFile } from "../emit/options.js";
import { renderHeader } from "../output/header.js";
import { displayPath } from "../output/paths.js";
import { markerOf, type Territory } from "../output/scan.js";
import { entriesOf } from "../sources/folders.js";
import type { Context } from "./generator.js";

/** For a command that writes manifests into one folder. */
export function manifestTerritory(generator: string): Territory {
  return { generator, recursive: false, mayOwn: (name) => name.endsWith(".yaml") || name === KUSTOMIZATION };
}

/** Lists what the folder will hold after this run: `files`, and the manifests that others have put there. */
export function kustomizationOf(
  files: readonly GeneratedFile[],
  generator: string,
  { folder, cwd, licence, diagnostics }: Context,
): GeneratedFile {
  const others = entriesOf(folder)
    .filter((entry) => !entry.isDirectory() && /^[^.].*\.ya?ml$/.test(entry.name))
    .map(({ name }) => name)
    .filter((name) => markerOf(join(folder, name))?.generator !== generator);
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
