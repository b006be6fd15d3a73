import { cpSync, mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT, runToEnd } from "../shared/index.js";

export const RELEASE = "474d828";

/** A user's project, with one build of kgen installed. */
export interface Project {
  folder: string;
  command: string;
}

/** This checkout, then the release, which is built from this repository's history. */
export function installBoth(work: string): [current: Project, released: Project] {
  const released = join(work, RELEASE);
  mkdirSync(released);
  runToEnd("git", ["archive", "--output", `${released}.tar`, RELEASE], ROOT);
  runToEnd("tar", ["-xf", `${released}.tar`], released);
  runToEnd("npm", ["ci", "--no-audit", "--no-fund", "--loglevel=error"], released);
  return [install(ROOT, join(work, "current")), install(released, join(work, "released"))];
}

function install(root: string, folder: string): Project {
  cpSync(join(ROOT, "hack/benchmarks/runtime/programs"), folder, { recursive: true });
  mkdirSync(join(folder, "node_modules"));
  symlinkSync(root, join(folder, "node_modules/kgen"), "junction");
  writeFileSync(join(folder, "package.json"), '{ "type": "module" }');
  return { folder, command: join(root, "dist/kgen.cjs") };
}
