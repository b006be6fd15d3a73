// Finds the markers that may stand anywhere in a program's code, beside what they describe.
import { readdirSync, statSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import type { Diagnostics, Location } from "../../common/diagnostics.js";
import { displayPath } from "../../common/paths.js";
import { compareText } from "../../../core/index.js";
import { isRecursive } from "../folders.js";
import { slipFor } from "../markers/spelling.js";
import { markerLines } from "./comments.js";
import { readSourceFile } from "./source-file.js";

const SOURCE = /\.(?:[cm]?[jt]s|[jt]sx|go)$/;
const NOT_SOURCE = /\.(?:test|spec|d)\.[cm]?[jt]sx?$|_test\.go$/;
const SKIPPED_FOLDER = /^(?:[._].*|node_modules|testdata|vendor|dist)$/;

export interface ScanRequest {
  /** Files, and folders with everything below them. */
  inputs: readonly string[];
  /** The inputs start here. */
  base: string;
  /** Paths in messages start here. */
  cwd: string;
}

export interface CodeMarker {
  /** `rbac` in `+kubebuilder:rbac:verbs=get`. */
  name: string;
  /** The whole marker, from its plus. */
  text: string;
  location: Location;
}

export interface Scan {
  markers: CodeMarker[];
  watchPaths: string[];
}

/** Collects the `+kubebuilder:` markers of TypeScript, JavaScript and Go files. */
export async function scanMarkers(request: ScanRequest, diagnostics: Diagnostics): Promise<Scan> {
  const roots = request.inputs.map((input) => resolve(request.base, input));
  const watchPaths = roots.map((root) => (isRecursive(root) ? dirname(root) : root));
  const markers: CodeMarker[] = [];
  const visited = new Set<string>();
  const visit = async (path: string, isFolder?: boolean): Promise<void> => {
    if (visited.has(path)) return;
    visited.add(path);
    const file = displayPath(request.cwd, path);
    const content = read(path, isFolder, { file }, diagnostics);
    if (typeof content !== "string") {
      for (const entry of content) await visit(join(path, entry.name), entry.isFolder);
      return;
    }
    for (const { text, line } of await markerLines(path, content)) {
      const [, tool = "", name = ""] = /^\+([^:]*):(\w*)/.exec(text) ?? [];
      const location = { file, line };
      if (tool === "kubebuilder") markers.push({ name, text, location });
      else if (slipFor(tool.trim(), ["kubebuilder"]) && /[:,](?:verbs|mutating)=/.test(text)) {
        const fix = `did you mean +kubebuilder:${name}?`;
        diagnostics.error({ location, message: `unknown marker +${tool}:${name}`, fix });
      }
    }
  };
  for (const path of watchPaths) await visit(path);
  return { markers, watchPaths };
}

/** A file's text, or what to visit in a folder. Links to folders are not followed. */
function read(
  path: string,
  isFolder: boolean | undefined,
  location: Location,
  diagnostics: Diagnostics,
): string | { name: string; isFolder: boolean }[] {
  try {
    if (!(isFolder ?? statSync(path).isDirectory()))
      return readSourceFile(path, location.file, diagnostics) ?? "";
    return readdirSync(path, { withFileTypes: true })
      .map((entry) => ({ name: entry.name, isFolder: entry.isDirectory() }))
      .filter(({ name, isFolder }) => (isFolder ? !SKIPPED_FOLDER.test(name) : isSource(name)))
      .sort((a, b) => compareText(a.name, b.name));
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    diagnostics.error({
      location,
      message: code === "ENOENT" ? "no such file or folder" : `cannot be read: ${message}`,
    });
    return [];
  }
}

function isSource(name: string): boolean {
  return SOURCE.test(name) && !NOT_SOURCE.test(name) && !name.startsWith(".");
}
