import { mkdtempSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { inject } from "vitest";
import { STRICT } from "../support/compile.js";
import { Folder } from "../support/folder.js";

const { tarball, installed, scratch } = inject("packed");

export { tarball };

/** The programs that were installed from the tarball, and beside it. */
export const KGEN = join(installed, "node_modules/.bin/kgen");
export const JEST = join(installed, "node_modules/.bin/jest");

export const COMPILER_OPTIONS = { ...STRICT, module: "nodenext", types: ["node"] };

/** A folder in which no package resolves. */
export function emptyProject(options?: ConstructorParameters<typeof Folder>[1]): Folder {
  return new Folder(mkdtempSync(join(scratch, "project-")), options);
}

/** A folder in which `kgen` resolves to the installed tarball. */
export function projectWithKgen(): Folder {
  const project = new Folder(mkdtempSync(join(installed, "project-")));
  project.write({ "package.json": { private: true, type: "module" } });
  return project;
}

/** Generates an SDK and builds it. Returns its tarball's path. */
export async function packSdk(...args: string[]): Promise<string> {
  const sdk = emptyProject();
  const generate = ["clientset", ...args, "-o", "."];
  await sdk.run(KGEN, ...generate);
  await sdk.run("npm", "install");
  const packed = await sdk.pack();
  // What npm and the compiler have added to the folder is not kgen's to prune.
  await sdk.run(KGEN, ...generate, "--check");
  return packed;
}

/** The text of a file in programs/. */
export function program(name: string): string {
  return readFileSync(new URL(`programs/${name}`, import.meta.url), "utf8");
}
