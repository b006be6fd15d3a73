// A chart in source control seldom holds its dependencies. `helm dependency build` would write into the user's
// folder and fetch past the lock, so kgen gathers them and has helm render a copy.
import { cpSync, mkdirSync, writeFileSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { isInside, realPath } from "../../paths.js";
import { isObject } from "../../runtime/json-values.js";
import { readFields } from "../documents/read.js";
import { entriesOf, statOf } from "../folders.js";
import { pullChart } from "../remote/chart.js";
import { LeftOut } from "../remote/pins.js";
import { nameOf } from "../resolve/names.js";
import { type ResolveContext, SourceError } from "../resolve/source.js";

type Fields = Readonly<Record<string, unknown>>;

/** A dependency that the chart's `charts/` lacks. */
export interface Subchart {
  name: string;
  /** A folder or an archive. Absent for one that the values switch off, which helm needs only the name of. */
  path?: string | undefined;
  missing: Subchart[];
}

/** `overrides` are the values given for the chart, the strongest first. */
export async function gatherSubcharts(
  folder: string,
  overrides: readonly Fields[],
  context: ResolveContext,
  ancestors: readonly string[] = [],
): Promise<Subchart[]> {
  const declared = dependenciesIn(folder, "Chart.yaml", "requirements.yaml");
  if (declared.length === 0 || ancestors.includes(folder)) return [];
  const locked = dependenciesIn(folder, "Chart.lock", "requirements.lock");
  const values = [...overrides, readFields(join(folder, "values.yaml"))];
  const present = entriesOf(join(folder, "charts")).map(
    ({ name }) =>
      readFields(join(folder, "charts", name, "Chart.yaml"))["name"] ??
      name.replace(/-v?\d+\.\d+.*\.tgz$/, ""),
  );

  const gather = async (dependency: Fields): Promise<Subchart[]> => {
    const [name, repo] = [String(dependency["name"]), String(dependency["repository"])];
    if (present.includes(name)) return [];
    const absent = [{ name, missing: [] }];
    if (isSwitchedOff(dependency["condition"], values)) return absent;
    if (repo.startsWith("file://")) {
      const path = resolve(folder, repo.slice("file://".length));
      if (context.checkout && !isInside(realPath(context.checkout.folder), realPath(path)))
        throw new SourceError(
          nameOf(folder, context),
          `its dependency ${name} lies outside the repository`,
          "use the packaged chart",
        );
      if (statOf(path) === undefined) return [];
      const inner = values
        .map((layer) => layer[(dependency["alias"] as string | undefined) ?? name])
        .filter(isObject);
      return [{ name, path, missing: await gatherSubcharts(path, inner, context, [...ancestors, folder]) }];
    }
    // What has no URL is left for helm to report.
    if (!/^(?:https?|oci):\/\//i.test(repo)) return [];
    const twins = locked.filter((other) => other["name"] === name && other["repository"] === repo);
    const version = (twins.length === 1 ? twins[0]! : dependency)["version"];
    try {
      const { path } = await pullChart(
        { repo, chart: name, version: version === undefined ? undefined : `${version as string}` },
        context,
      );
      return [{ name, path, missing: [] }];
    } catch (error) {
      if (error instanceof LeftOut) return absent;
      throw error;
    }
  };
  const gathering = declared.map(gather);
  // Every fetch ends before the first failure is reported, so that none outlives the run.
  await Promise.allSettled(gathering);
  const found = (await Promise.all(gathering)).flat();
  // One chart may be a dependency twice, under two aliases.
  return found.filter(
    (one, index) =>
      index === found.findIndex(({ name, path }) => name === one.name && path === one.path) &&
      (one.path !== undefined || !found.some(({ name, path }) => name === one.name && path !== undefined)),
  );
}

/** The folders among the subcharts, at every depth. */
export function foldersOf(subcharts: readonly Subchart[]): string[] {
  return subcharts.flatMap(({ path, missing }) =>
    path && statOf(path)?.isDirectory() ? [path, ...foldersOf(missing)] : [],
  );
}

export function copyWithSubcharts(folder: string, subcharts: readonly Subchart[], copy: string): void {
  const filter = (path: string): boolean =>
    !/^(?:\.git|node_modules)$/.test(basename(path)) &&
    statOf(path) !== undefined &&
    (path === folder || !isInside(path, copy));
  cpSync(folder, copy, { recursive: true, dereference: true, filter });
  for (const [index, { name, path, missing }] of subcharts.entries()) {
    // Helm knows a subchart by its Chart.yaml, so no name from a chart need become a path.
    const place = join(copy, "charts", `gathered-${index}`);
    if (path === undefined) {
      mkdirSync(place, { recursive: true });
      writeFileSync(join(place, "Chart.yaml"), JSON.stringify({ apiVersion: "v2", name, version: "0.0.0" }));
    } else if (statOf(path)?.isDirectory()) copyWithSubcharts(path, missing, place);
    else cpSync(path, `${place}.tgz`);
  }
}

/** True only if that is certain without the subchart's own values, so the condition's first path must say so. */
function isSwitchedOff(condition: unknown, values: readonly Fields[]): boolean {
  if (typeof condition !== "string") return false;
  const keys = condition.split(",")[0]!.trim().split(".");
  const valueIn = (layer: unknown): unknown =>
    keys.reduce((outer, key) => (isObject(outer) ? outer[key] : undefined), layer);
  return values.map(valueIn).find((value) => value !== undefined) === false;
}

function dependenciesIn(folder: string, ...files: string[]): Fields[] {
  return files.flatMap((file) => readFields(join(folder, file))["dependencies"]).filter(isObject);
}
