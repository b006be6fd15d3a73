import { builtin } from "../rest/node/builtins.js";

export function foldersOf(list: string | undefined): string[] {
  return (list ?? "").split(builtin("node:path").delimiter).filter((folder) => folder !== "");
}

export function findProgram(name: string, search: readonly string[]): string | undefined {
  const file = process.platform === "win32" ? `${name}.exe` : name;
  return search.map((folder) => builtin("node:path").resolve(folder, file)).find(isExecutable);
}

function isExecutable(path: string): boolean {
  const { accessSync, constants, statSync } = builtin("node:fs");
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}
