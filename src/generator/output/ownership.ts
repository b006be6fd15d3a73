// Which files of an output folder kgen wrote. The header alone does not settle it, since a copy has it too.
import { readFileSync } from "node:fs";
import { posix } from "node:path";
import { KUSTOMIZATION } from "../emit/options.js";
import { FILE_LIST, type Marker, readMarker, syntaxOf } from "./header.js";
import { PACKAGE_FILES } from "./sdk/layout.js";

export interface MarkedFile extends Marker {
  /** Undefined for a file that a list names, which has not been read. */
  text: string | undefined;
}

/** Those of `paths` that have a marker. One that cannot be read has none. */
export function markedFiles(folder: string, paths: readonly string[]): Map<string, MarkedFile> {
  const marked = new Map<string, MarkedFile>();
  for (const path of paths) {
    if (!mayHaveMarker(path)) continue;
    try {
      const text = readFileSync(`${folder}/${path}`, "utf8");
      const marker = readMarker(text);
      if (marker !== undefined) marked.set(path, { ...marker, text });
    } catch {
      continue;
    }
  }
  for (const [list, marker] of [...marked].filter(([path]) => isFileList(path))) {
    const lines = marker.text!.split(/\r?\n/).filter((line) => line.startsWith("./"));
    const listed = new Set(lines.map((line) => posix.join(posix.dirname(list), line)));
    // A copy of a list speaks for no file.
    for (const path of marker.path === list ? paths.filter((each) => listed.has(each)) : [])
      marked.set(path, { ...marker, path, text: undefined });
    // Last, since it leads to them.
    marked.delete(list);
    marked.set(list, marker);
  }
  return marked;
}

function isFileList(path: string): boolean {
  return posix.basename(path) === FILE_LIST;
}

function mayHaveMarker(path: string): boolean {
  const isKnown = path === KUSTOMIZATION || PACKAGE_FILES.includes(path) || isFileList(path);
  return isKnown || path.endsWith(".json") || syntaxOf(path) !== undefined;
}

/** The others write manifests side by side. */
export function writesFolders(generator: string): boolean {
  return !["crd", "rbac", "webhook"].includes(generator);
}

export interface OwnFiles {
  replaceable: Set<string>;
  /** A file comes before those that lead to it, so that a run killed while it removes them loses track of none. */
  removable: string[];
}

/** A file is the command's if it lies where its header says. */
export function ownFiles(generator: string, marked: ReadonlyMap<string, MarkedFile>): OwnFiles {
  const files = [...marked].filter(([, file]) => file.generator === generator);
  const named = files.flatMap(([path, file]) => (file.path === path ? path : []));
  const unnamed = new Map(files.filter(([, file]) => file.path === undefined));
  const earlier = unnamed.size === 0 ? [] : earlierOutput(generator, new Map(files));
  const inferred = earlier.filter((path) => unnamed.has(path)).reverse();
  // The first run that names its files removes those of earlier releases, so any that come later are copies.
  const removable = named.length === 0 ? inferred : inferred.filter((path) => unnamed.get(path)!.root);
  return { replaceable: new Set([...named, ...inferred]), removable: [...named, ...removable] };
}

const FIXED_NAMES = ["role.yaml", "role_binding.yaml", "manifests.yaml", KUSTOMIZATION];
const CRD_NAME = /^\s+name: ["']?([a-z0-9-]+)\.([a-z0-9.-]+)/gm;
const ENTRY_POINT =
  /^(?:src\/)?(?:schemas|(?:(?:runtime|runtime\/validation|controller|testing)\/)?index)\.ts$/;
const RELATIVE_IMPORT = /["'](\.\.?\/[^"'\s]*?)(?:\.[jt]s)?["']/g;

/** Earlier releases wrote no path. Their manifests are known by name, and their code by what imports it. */
function earlierOutput(generator: string, files: ReadonlyMap<string, MarkedFile>): string[] {
  const paths = [...files.keys()];
  if (!writesFolders(generator)) {
    return paths.filter(
      (path) =>
        FIXED_NAMES.includes(path) ||
        [...files.get(path)!.text!.matchAll(CRD_NAME)].some(
          ([, plural, group]) => path === `${group}_${plural}.yaml`,
        ),
    );
  }
  const reached = new Set(paths.filter((path) => PACKAGE_FILES.includes(path) || ENTRY_POINT.test(path)));
  for (const path of reached) {
    // A module without kinds has an index that only users import.
    const imports = [...files.get(path)!.text!.matchAll(RELATIVE_IMPORT)].map(([, module]) => module);
    for (const module of [...imports, "index"]) {
      const target = posix.join(posix.dirname(path), `${module}.ts`);
      if (files.has(target)) reached.add(target);
    }
  }
  return [...reached];
}
