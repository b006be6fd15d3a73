// A chart in source control seldom holds its dependencies. `helm dependency build` would write into the user's
// folder and fetch past the lock, so kgen gathers them and has helm render a copy.
import { cpSync, mkdirSync, writeFileSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { isInside, realPath } from "../../common/paths.js";
import { isObject } from "../../../core/index.js";
import { isUrl, readFields } from "../documents/read.js";
import { entriesOf, statOf } from "../folders.js";
import { explainProgram } from "../programs.js";
import { pullChart } from "../remote/chart.js";
import { savedRepositories } from "../remote/helm-pull.js";
import { LeftOut } from "../remote/pins.js";
import { nameOf } from "../resolve/names.js";
import { type ResolveContext, SourceError } from "../resolve/source.js";
import { showChart } from "./helm.js";
import { allows } from "./versions.js";

type Fields = Readonly<Record<string, unknown>>;

/** A dependency that the chart's `charts/` lacks, or has without its own dependencies. */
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
  if (ancestors.includes(realPath(folder))) return [];
  const locked = dependenciesIn(folder, "Chart.lock", "requirements.lock");
  const values = [...overrides, readFields(join(folder, "values.yaml"))];
  const below = (path: string, key: string): Promise<Subchart[]> =>
    gatherSubcharts(path, values.map((layer) => layer[key]).filter(isObject), context, [
      ...ancestors,
      realPath(folder),
    ]);
  const refuse = ({ path, name, version }: ChartFile, range: string | undefined, fix: string): SourceError =>
    new SourceError(
      nameOf(path, context),
      `this is ${name} ${version}, but ${nameOf(folder, context)} depends on ${name} ${range}`,
      fix,
    );

  const present = await chartsIn(join(folder, "charts"), declared.length > 0, context);
  // Helm would render it all the same, and ignore its condition.
  for (const chart of present) {
    const ranges = declared.filter(({ name }) => name === chart.name).map(versionOf);
    if (ranges.length > 0 && !ranges.some((range) => allows(range, chart.version)))
      throw refuse(chart, ranges.join(" or "), "remove it, or run `helm dependency update`");
  }
  const undeclared = present.filter(({ name }) => !declared.some((other) => other["name"] === name));

  const gather = async (dependency: Fields): Promise<Subchart[]> => {
    const [name, range] = [String(dependency["name"]), versionOf(dependency)];
    const key = (dependency["alias"] as string | undefined) ?? name;
    const isOff = isSwitchedOff(dependency["condition"], values);
    const vendored = present.find((chart) => chart.name === name && allows(range, chart.version));
    if (vendored !== undefined) {
      const missing = isOff ? [] : await below(vendored.path, key);
      return missing.length === 0 ? [] : [{ name, path: vendored.path, missing }];
    }
    const absent = [{ name, missing: [] }];
    if (isOff) return absent;
    const written = String(dependency["repository"]);
    if (written.startsWith("file://")) {
      const path = resolve(folder, written.slice("file://".length));
      if (context.checkout && !isInside(realPath(context.checkout.folder), realPath(path)))
        throw new SourceError(
          nameOf(folder, context),
          `its dependency ${name} lies outside the repository`,
          "use the packaged chart",
        );
      if (statOf(path) === undefined) throw lacking(name);
      const chart = await chartAt(path, context);
      if (!allows(range, chart.version)) throw refuse(chart, range, "change one of the two versions");
      return [{ name, path, missing: await below(path, key) }];
    }
    const alias = /^(?:@|alias:)(.*)/.exec(written)?.[1];
    const repo =
      alias === undefined
        ? written
        : ((await savedRepositories()).find((saved) => saved.name === alias)?.url ?? "");
    if (!isUrl(repo) && !/^oci:\/\//i.test(repo)) throw lacking(name);
    // Chart.lock may be older than Chart.yaml.
    const twins = locked.filter(
      (other) =>
        other["name"] === name &&
        isSameUrl(String(other["repository"]), repo) &&
        allows(range, versionOf(other) ?? ""),
    );
    const versions = new Set(twins.map(versionOf));
    try {
      const { path } = await pullChart(
        { repo, chart: name, version: versions.size === 1 ? [...versions][0] : range },
        context,
      );
      return [{ name, path, missing: [] }];
    } catch (error) {
      if (error instanceof LeftOut) return absent;
      throw error;
    }
  };
  const lacking = (name: string): SourceError =>
    new SourceError(
      nameOf(folder, context),
      `its dependency ${name} is neither in charts/ nor in a repository that can be found`,
      "correct its `repository`, run `helm repo add`, or use the packaged chart",
    );
  const gathering = [...declared, ...undeclared.map(({ name }) => ({ name }))].map(gather);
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

interface ChartFile {
  path: string;
  name: string;
  version: string;
}

/** The folders in `charts/`, and the archives if asked, since each of those takes a run of helm. */
function chartsIn(folder: string, withArchives: boolean, context: ResolveContext): Promise<ChartFile[]> {
  const paths = entriesOf(folder)
    .filter(({ name }) => !/^[._]/.test(name))
    .map(({ name }) => join(folder, name))
    .filter(
      (path) => statOf(join(path, "Chart.yaml")) !== undefined || (withArchives && path.endsWith(".tgz")),
    );
  return Promise.all(paths.map((path) => chartAt(path, context)));
}

async function chartAt(path: string, context: ResolveContext): Promise<ChartFile> {
  const fields = statOf(path)?.isDirectory()
    ? readFields(join(path, "Chart.yaml"))
    : await showChart("chart", path).catch(
        explainProgram(nameOf(path, context), "the chart cannot be read", "run `helm dependency update`"),
      );
  return { path, name: String(fields["name"]), version: versionOf(fields) ?? "" };
}

function versionOf({ version }: Fields): string | undefined {
  return typeof version === "number"
    ? String(version)
    : (typeof version === "string" && version) || undefined;
}

function isSameUrl(a: string, b: string): boolean {
  return a.replace(/\/+$/, "") === b.replace(/\/+$/, "");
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
    !subcharts.some((subchart) => subchart.path === path && dirname(path) === join(folder, "charts")) &&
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
