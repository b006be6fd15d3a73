import { type Dirent, readdirSync, realpathSync, type Stats, statSync } from "node:fs";
import { join, resolve } from "node:path";
import type { Diagnostics, Problem } from "../../common/diagnostics.js";
import { toPosix } from "../../common/paths.js";
import { compareText } from "../../../core/index.js";

export interface FoundFiles {
  /** Absolute. */
  files: string[];
  /** What to watch for a change in `files`, or in which files there are. */
  roots: string[];
}

const MANIFEST = /\.(?:ya?ml|json)$/i;
/** These sit beside manifests, and are not even JSON when they have comments. */
const TOOL_CONFIG = /^(?:[jt]sconfig.*|package|package-lock)\.json$/;
const GLOB = /[*?[\]{}]/;

/** The files that one input names: itself, the manifests under a folder, or the matches of a glob. */
export async function findFiles(input: string, cwd: string, diagnostics: Diagnostics): Promise<FoundFiles> {
  const path = resolve(cwd, input);
  try {
    // A path that exists wins over a glob, since folder names may hold brackets.
    const stats = statIfPresent(path);
    if (stats !== undefined)
      return { files: stats.isDirectory() ? walk(path, new Set()) : [path], roots: [path] };
    if (isGlob(input)) return await findMatches(input, cwd, diagnostics);
    diagnostics.error({
      location: { file: input },
      message: "no such file or folder",
      fix: `check the path, which is relative to ${cwd}`,
    });
  } catch (error) {
    diagnostics.error({ location: { file: input }, message: `cannot be read: ${(error as Error).message}` });
  }
  return { files: [], roots: [path] };
}

function statIfPresent(path: string): Stats | undefined {
  return statSync(path, { throwIfNoEntry: false });
}

export function isGlob(input: string): boolean {
  return GLOB.test(input);
}

/** The files and folders that a glob matches, and the folder below which they all lie. */
export async function matchesOf(pattern: string, cwd: string): Promise<{ matches: string[]; root: string }> {
  const { glob } = await import("tinyglobby");
  const options = { cwd, absolute: true, onlyFiles: false, expandDirectories: false };
  const slashed = toPosix(pattern);
  const ignore = pattern.includes("node_modules") ? [] : ["**/node_modules/**"];
  const matches = (await glob(slashed, { ...options, ignore })).map((match) => resolve(match)).sort();
  const fixedPart = slashed.slice(0, slashed.lastIndexOf("/", slashed.search(GLOB)) + 1);
  return { matches, root: resolve(cwd, fixedPart) };
}

/** The manifests among a glob's matches, and under those that are folders. */
export function manifestsAmong(matches: readonly string[], pattern: string): string[] {
  // `crds/*` also matches the README; a pattern that spells out an extension means it.
  const wanted = (file: string): boolean => MANIFEST.test(file) || /\.\w+$/.test(pattern);
  return matches.flatMap((match) =>
    statIfPresent(match)?.isDirectory() ? walk(match, new Set()) : wanted(match) ? [match] : [],
  );
}

async function findMatches(pattern: string, cwd: string, diagnostics: Diagnostics): Promise<FoundFiles> {
  const { matches, root } = await matchesOf(pattern, cwd);
  const files = manifestsAmong(matches, pattern);
  if (files.length === 0) diagnostics.error(noMatch(pattern, cwd));
  return { files, roots: [root] };
}

export function noMatch(pattern: string, cwd: string): Problem {
  return {
    location: { file: pattern },
    message: "this pattern matches no YAML or JSON file",
    fix: `check the pattern, which is relative to ${cwd}`,
  };
}

function walk(folder: string, visited: Set<string>): string[] {
  const real = realpathSync.native(folder);
  if (visited.has(real)) return [];
  visited.add(real);
  const entries = readdirSync(folder, { withFileTypes: true }).sort((a, b) => compareText(a.name, b.name));
  return entries.flatMap((entry) => {
    if (entry.name.startsWith(".") || entry.name === "node_modules") return [];
    const path = join(folder, entry.name);
    if (isFolder(entry, path)) return walk(path, visited);
    return MANIFEST.test(entry.name) && !TOOL_CONFIG.test(entry.name) ? [path] : [];
  });
}

function isFolder(entry: Dirent, path: string): boolean {
  return (entry.isSymbolicLink() ? statIfPresent(path) : entry)?.isDirectory() ?? false;
}
