import { readFileSync } from "node:fs";
import { basename, join, relative } from "node:path";
import ignore from "ignore";
import { toPosix } from "../../common/paths.js";
import { manifestsAmong } from "../documents/find.js";
import { readFields } from "../documents/read.js";
import { entriesOf, statOf } from "../folders.js";

/** The files that helm would print unchanged. Undefined for a chart with template actions or dependencies. */
export function plainFilesOf(chart: string): string[] | undefined {
  const ignoreFile = join(chart, ".helmignore");
  const ignored = ignore().add(statOf(ignoreFile) ? readFileSync(ignoreFile, "utf8") : "");
  const isKept = (file: string): boolean => !ignored.ignores(toPosix(relative(chart, file)));

  const visit = (folder: string): (string | undefined)[] => {
    const declares = (file: string): boolean =>
      [readFields(join(folder, file))["dependencies"] ?? []].flat().length > 0;
    if (!statOf(join(folder, "Chart.yaml")) || declares("Chart.yaml") || declares("requirements.yaml"))
      return [undefined];
    const templates = filesUnder(join(folder, "templates")).filter(
      (file) => isKept(file) && !/^[._]|^NOTES\.txt$/.test(basename(file)),
    );
    const subcharts = entriesOf(join(folder, "charts")).filter(({ name }) => !/^[._]/.test(name));
    return [
      ...crdFilesOf(folder).filter(isKept),
      ...templates.map((file) => (readFileSync(file).includes("{{") ? undefined : file)),
      ...subcharts.flatMap(({ name }) => visit(join(folder, "charts", name))),
    ];
  };
  const files = visit(chart);
  return files.every((file) => file !== undefined) ? files : undefined;
}

export function crdFilesOf(chart: string): string[] {
  const folder = join(chart, "crds");
  return statOf(folder) === undefined ? [] : manifestsAmong([folder], "");
}

function filesUnder(folder: string): string[] {
  return entriesOf(folder).flatMap(({ name }) => {
    const path = join(folder, name);
    return statOf(path)?.isDirectory() ? filesUnder(path) : [path];
  });
}
