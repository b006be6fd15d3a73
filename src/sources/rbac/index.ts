import { readdirSync, statSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import type { Diagnostics, Location } from "../../model/diagnostics.js";
import { displayPath } from "../../model/paths.js";
import type { Permission } from "../../model/rbac.js";
import { isRecursive } from "../folders.js";
import { readTextFile } from "../../text-file.js";
import { markerLines } from "./comments.js";
import { parseRbacMarker, RBAC_MARKER } from "./marker.js";

const SOURCE = /\.(?:[cm]?[jt]s|go)$/;
const NOT_SOURCE = /\.(?:test|spec|d)\.[cm]?[jt]s$|_test\.go$/;
const SKIPPED_FOLDER = /^(?:[._].*|node_modules|testdata|vendor|dist)$/;

export interface PermissionRequest {
  /** Files, and folders with everything below them. */
  inputs: readonly string[];
  /** The inputs start here. */
  base: string;
  /** Paths in messages start here. */
  cwd: string;
}

export interface Permissions {
  permissions: Permission[];
  watchPaths: string[];
}

/** Collects the `+kubebuilder:rbac` markers of TypeScript, JavaScript and Go files. */
export async function readPermissions(
  request: PermissionRequest,
  diagnostics: Diagnostics,
): Promise<Permissions> {
  const roots = request.inputs.map((input) => resolve(request.base, input));
  const watchPaths = roots.map((root) => (isRecursive(root) ? dirname(root) : root));
  const permissions: Permission[] = [];
  const visit = async (path: string, isFolder?: boolean): Promise<void> => {
    const file = displayPath(request.cwd, path);
    const content = read(path, isFolder, { file }, diagnostics);
    if (typeof content !== "string") {
      for (const entry of content) await visit(join(path, entry.name), entry.isFolder);
      return;
    }
    for (const { text, line } of await markerLines(path, content)) {
      permissions.push(...permissionsIn(text, { file, line }, diagnostics));
    }
  };
  for (const path of watchPaths) await visit(path);
  if (permissions.length === 0 && !diagnostics.hasErrors) {
    diagnostics.error({
      message: `found no ${RBAC_MARKER} marker in ${request.inputs.join(", ")}`,
      fix: `add a comment such as // ${RBAC_MARKER}:groups=apps,resources=deployments,verbs=get;list;watch`,
    });
  }
  return { permissions, watchPaths };
}

/** A file's text, or what to visit in a folder. Links to folders are not followed. */
function read(
  path: string,
  isFolder: boolean | undefined,
  location: Location,
  diagnostics: Diagnostics,
): string | { name: string; isFolder: boolean }[] {
  try {
    if (!(isFolder ?? statSync(path).isDirectory())) return readTextFile(path);
    return readdirSync(path, { withFileTypes: true })
      .map((entry) => ({ name: entry.name, isFolder: entry.isDirectory() }))
      .filter(({ name, isFolder }) => (isFolder ? !SKIPPED_FOLDER.test(name) : isSource(name)));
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

function permissionsIn(text: string, location: Location, diagnostics: Diagnostics): Permission[] {
  const [, name = ""] = /^\+kubebuilder:(\w*)/.exec(text) ?? [];
  if (name !== "rbac") {
    if (/^\+kubebuilder:\w*:(?:groups|resources|urls|verbs)=/.test(text) && text.includes("verbs=")) {
      diagnostics.error({
        location,
        message: `unknown marker +kubebuilder:${name}`,
        fix: `did you mean ${RBAC_MARKER}?`,
      });
    }
    return [];
  }
  const { permission, error, warnings = [] } = parseRbacMarker(text);
  if (error !== undefined) diagnostics.error({ ...error, location });
  for (const warning of warnings) diagnostics.warn({ ...warning, location });
  return permission === undefined ? [] : [permission];
}
