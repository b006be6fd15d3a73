import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { GeneratedFile } from "../emit/options.js";
import type { Diagnostics } from "../common/diagnostics.js";
import { compareText } from "../../core/index.js";
import { causeOf } from "../common/file-errors.js";
import { OUTPUT_FORMAT } from "./header.js";
import { type MarkedFile, markedFiles, ownFiles, writesFolders } from "./ownership.js";
import { displayPath } from "../common/paths.js";
import { type Scan, scanOutput } from "./scan.js";

export interface Output {
  /** Absolute. */
  folder: string;
  files: readonly GeneratedFile[];
  /** The command. Those that share a folder leave each other's files alone. */
  generator: string;
}

/** What it takes to bring one folder up to date. Paths are relative to it. */
export interface Plan {
  folder: string;
  missing: GeneratedFile[];
  stale: GeneratedFile[];
  /** In the order in which to remove them. */
  extra: string[];
  unchanged: string[];
  /** Temporary files that a killed run left. */
  abandoned: string[];
}

type Refuse = (path: string, message: string, fix?: string) => void;

const ELSEWHERE = "move it away, or choose another output folder";
// oxlint-disable-next-line no-control-regex
const UNSAFE_SEGMENT = /^\.{0,2}$|[\\:\u0000-\u001f]/;

/** Reads only. Everything that forbids the write is reported here, before the first byte of it. */
export function planOutput(output: Output, cwd: string, diagnostics: Diagnostics): Plan {
  const { folder, files, generator } = output;
  const plan: Plan = { folder, missing: [], stale: [], extra: [], unchanged: [], abandoned: [] };
  const refuse: Refuse = (path, message, fix) => {
    const location = { file: displayPath(cwd, join(folder, path)) };
    diagnostics.error({ location, message: message + noteOnPlugin(files, path), fix });
  };
  const subfolders = subfoldersOf(files);
  if (!pathsAreSafe(files, subfolders, refuse)) return plan;

  let scan: Scan;
  try {
    scan = scanOutput(folder, writesFolders(generator), subfolders);
  } catch (error) {
    refuse("", `cannot use this as the output folder: ${causeOf(error)}`);
    return plan;
  }
  plan.abandoned = scan.abandoned;
  const marked = markedFiles(
    folder,
    [...scan.entries].flatMap(([path, entry]) => (entry.isFile() ? path : [])),
  );
  const newer = [...marked].find(([, file]) => file.generator === generator && file.format > OUTPUT_FORMAT);
  if (newer !== undefined) {
    refuse(
      newer[0],
      "a newer kgen wrote this file",
      "upgrade kgen, or delete the generated files and run again",
    );
    return plan;
  }
  const { replaceable, removable } = ownFiles(generator, marked);
  const wanted = new Set(files.map(({ path }) => path));
  plan.extra = removable.filter((path) => !wanted.has(path));
  const taken = foreignSpellings(scan, plan.extra);
  for (const subfolder of subfolders) {
    // Where case is ignored, a link named Core would receive the files meant for core.
    const spelling = scan.entries.has(subfolder) ? subfolder : taken.get(subfolder.toLowerCase());
    if (spelling !== undefined) checkSubfolder(spelling, scan, refuse);
  }
  for (const file of files.toSorted((a, b) => compareText(a.path, b.path))) {
    const entry = scan.entries.get(file.path);
    const lookalike = taken.get(file.path.toLowerCase());
    if (entry?.isFile()) {
      const state = compare(file, marked.get(file.path), replaceable.has(file.path), output, refuse);
      if (state === "stale") plan.stale.push(file);
      if (state === "unchanged") plan.unchanged.push(file.path);
    } else if (entry !== undefined)
      refuse(file.path, `kgen must write a file here, not ${sortOf(entry)}`, ELSEWHERE);
    else if (lookalike === undefined) plan.missing.push(file);
    else
      refuse(lookalike, `this and the generated ${file.path} are one file on macOS and Windows`, ELSEWHERE);
  }
  return plan;
}

export function isUpToDate({ missing, stale, extra }: Plan): boolean {
  return missing.length + stale.length + extra.length === 0;
}

/** Names the plugin, if all that is to be written at or below a path is from plugins. */
function noteOnPlugin(files: readonly GeneratedFile[], path: string): string {
  const there = files.filter((file) => `${file.path}/`.toLowerCase().startsWith(`${path.toLowerCase()}/`));
  const isPlugins = there.length > 0 && there.every(({ plugin }) => plugin !== undefined);
  return isPlugins ? `; the plugin "${there[0]!.plugin}" emits ${there[0]!.path}` : "";
}

function pathsAreSafe(
  files: readonly GeneratedFile[],
  subfolders: ReadonlySet<string>,
  refuse: Refuse,
): boolean {
  const seen = new Map<string, GeneratedFile>();
  const folders = new Set([...subfolders].map((path) => path.toLowerCase()));
  const of = ({ plugin }: GeneratedFile): string =>
    plugin === undefined ? "" : ` of the plugin "${plugin}"`;
  let safe = true;
  for (const file of files) {
    const { path } = file;
    const key = path.toLowerCase();
    const other = folders.has(key)
      ? files.find((inner) => inner.path.toLowerCase().startsWith(`${key}/`))
      : seen.get(key);
    seen.set(key, file);
    if (path.split("/").some((segment) => UNSAFE_SEGMENT.test(segment))) {
      refuse("", `${JSON.stringify(path)}${of(file)} is not a safe name for a file in this folder`);
    } else if (other !== undefined) {
      refuse(
        "",
        `two generated files would share one name: ${other.path}${of(other)} and ${path}${of(file)}`,
      );
    } else continue;
    safe = false;
  }
  return safe;
}

function subfoldersOf(files: readonly GeneratedFile[]): Set<string> {
  const subfolders = new Set<string>();
  for (const { path } of files) {
    for (let end = path.indexOf("/"); end !== -1; end = path.indexOf("/", end + 1))
      subfolders.add(path.slice(0, end));
  }
  return subfolders;
}

function checkSubfolder(path: string, scan: Scan, refuse: Refuse): void {
  const entry = scan.entries.get(path);
  if (scan.nestedOutputs.has(path)) {
    refuse(path, "kgen must write to this folder, but it is the output of another run", ELSEWHERE);
  } else if (entry !== undefined && !entry.isDirectory()) {
    refuse(path, `kgen must have a folder here, not ${sortOf(entry)}`, ELSEWHERE);
  }
}

function sortOf(entry: { isSymbolicLink(): boolean; isDirectory(): boolean; isFile(): boolean }): string {
  if (entry.isSymbolicLink()) return "a symbolic link, which could lead out of the output folder";
  if (entry.isDirectory()) return "a folder";
  return entry.isFile() ? "a file" : "a special file";
}

/** Lower-cased path → path, for all that will remain in the folder. */
function foreignSpellings(scan: Scan, extra: readonly string[]): Map<string, string> {
  const leaving = new Set(extra);
  const staying = [...scan.entries.keys()].filter((path) => !leaving.has(path));
  return new Map(staying.map((path) => [path.toLowerCase(), path]));
}

function compare(
  file: GeneratedFile,
  marker: MarkedFile | undefined,
  isOwn: boolean,
  { folder, generator }: Output,
  refuse: Refuse,
): "unchanged" | "stale" | undefined {
  const overwrite = (what: string): undefined =>
    void refuse(file.path, `refusing to overwrite ${what}`, ELSEWHERE);
  try {
    const existing = marker?.text ?? readFileSync(`${folder}/${file.path}`, "utf8");
    // Git on Windows checks files out with CRLF, which is no reason to call them stale.
    if (existing === file.text || existing.replaceAll("\r\n", "\n") === file.text) return "unchanged";
  } catch (error) {
    return void refuse(file.path, `cannot read this file: ${causeOf(error)}`);
  }
  if (marker === undefined) return overwrite("a file that lacks kgen's header");
  if (marker.generator !== generator) return overwrite(`a file that \`kgen ${marker.generator}\` wrote`);
  return isOwn ? "stale" : overwrite(`a copy of ${marker.path ?? "a generated file"}`);
}
