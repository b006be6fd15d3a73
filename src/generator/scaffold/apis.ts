// The APIs that a project has already.
import { existsSync } from "node:fs";
import { basename, dirname, join, relative, resolve } from "node:path";
import { Diagnostics } from "../common/diagnostics.js";
import type { Kind, Model } from "../sources/model.js";
import { toPosix } from "../common/paths.js";
import { resolveModel } from "../sources/resolved-model.js";
import { sourcesIn, typeScriptPackagesOf } from "../sources/typescript/discover.js";
import { readTypeScriptPackages } from "../sources/typescript/index.js";
import { readTextFile } from "../common/text-file.js";
import type { Project } from "./project.js";
import { samplePathOf } from "./templates/api.js";

/** A file of one of the project's API packages. */
export interface Source {
  path: string;
  /** As its folder spells it: without the domain. */
  group: string;
  version: string;
  text: string;
}

export function readSources({ root }: Project): Source[] {
  return (typeScriptPackagesOf("api/...", root) ?? []).flatMap((folder) =>
    sourcesIn(folder).map((path) => ({
      path,
      group: toPosix(relative(join(root, "api"), dirname(folder))),
      version: basename(folder),
      text: readTextFile(path),
    })),
  );
}

export function declares({ text }: Source, name: string): boolean {
  return new RegExp(`^\\s*(?:export\\s+)?(?:interface|type|enum)\\s+${name}\\b`, "m").test(text);
}

/** Takes a group with or without the project's domain. */
export function shortGroupOf(group: string, { domain }: Project): string {
  return group.endsWith(`.${domain}`) ? group.slice(0, -domain.length - 1) : group;
}

export interface KindVersions extends Model {
  kinds: (Kind & { folder: string })[];
}

/** Every version of one kind, as `kgen crd` sees it. Warnings are left for `kgen generate` to print. */
export function readVersions(
  sources: readonly Source[],
  { shortGroup, kind, cwd }: { shortGroup: string; kind: string; cwd: string },
  diagnostics: Diagnostics,
): KindVersions {
  const declaring = sources.filter((source) => source.group === shortGroup && declares(source, kind));
  if (declaring.length === 0) return { kinds: [], types: new Map() };
  const found = new Diagnostics();
  const folders = declaring.map(({ path }) => dirname(path));
  const request = { cwd, purpose: "crds", allowUnresolved: true, allowIgnoredMarkers: true } as const;
  const read = readTypeScriptPackages(folders, request, found);
  const model = resolveModel(read.model);
  diagnostics.addErrorsOf(found);
  const kinds = model.kinds
    .filter((version) => version.kind === kind)
    .map((version) => ({ ...version, folder: dirname(resolve(cwd, version.location.file)) }));
  return { kinds, types: model.types };
}

/** The text of a version's file in config/samples. */
export function readSample(
  { root }: Project,
  shortGroup: string,
  { version, kind }: Kind,
): string | undefined {
  const path = join(root, samplePathOf({ shortGroup, version, kind }));
  return existsSync(path) ? readTextFile(path).replaceAll("\r\n", "\n") : undefined;
}
