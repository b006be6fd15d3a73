import { accessSync, constants, statSync } from "node:fs";
import { delimiter, resolve } from "node:path";

export function foldersOf(list: string | undefined): string[] {
  return (list ?? "").split(delimiter).filter((folder) => folder !== "");
}

export function findProgram(name: string, search: readonly string[]): string | undefined {
  const file = process.platform === "win32" ? `${name}.exe` : name;
  return search.map((folder) => resolve(folder, file)).find(isExecutable);
}

function isExecutable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}
